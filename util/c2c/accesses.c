#include "util/c2c/accesses.h"

#include "util/c2c/rows.h"

static struct hist_entry *new_line(void *context, const struct hist_point *point)
{
	struct c2c *c2c = context;
	struct c2c_line *line = ARENA_NEW(&c2c->arena, struct c2c_line);

	line->hist.point = *point;
	line->hist.point.facts = arena_copy(&c2c->arena, point->facts, sizeof(*point->facts));
	c2c_line_init_rows(c2c, line);
	return &line->hist;
}

static void free_line(void *context UNUSED, struct hist_entry *entry)
{
	hists_deinit(&CONTAINER_OF(entry, struct c2c_line, hist)->rows);
}

static const struct hist_entry_ops line_ops = { new_line, free_line };

void accesses_init(struct accesses *accesses, struct c2c *c2c)
{
	*accesses = (struct accesses){ .c2c = c2c };
	c2c->line_key = sort_key_find("dcacheline");
	hists_init(&c2c->lines, &c2c->line_key, 1, &line_ops, c2c);
}

void accesses_deinit(struct accesses *accesses)
{
	table_deinit(&accesses->uses);
	overlaps_deinit(&accesses->overlaps);
	transfers_deinit(&accesses->transfers);
}

static struct c2c_line *line_of(struct c2c *c2c, const struct access *access)
{
	const struct sample_facts facts = { .line = access->key.line };
	struct hist_entry *entry =
		hists_entry_for(&c2c->lines, &(struct hist_point){ .facts = &facts });
	struct c2c_line *line = CONTAINER_OF(entry, struct c2c_line, hist);

	if (!line->uses) {
		line->address = cacheline_start(access->place.address, c2c->line_size);
		line->mode = access->place.mode;
		line->map = access->place.map;
		line->naming_map = data_place_naming_map(&access->place, access->key.thread);
	}
	return line;
}

static void describe_code(struct c2c *c2c, const struct access *access, struct c2c_use *use)
{
	use->code = access->key.stack->leaf;
	use->code_address = access->ip;
	use->code_is_exact = access->ip_is_exact;
	if (!access->decoded.function)
		return;
	use->decoded = access->decoded;
	use->code_address += (uint64_t)(int64_t)access->key.distance;
	use->code =
		stacks_frame_at(c2c->stacks, access->key.thread, access->mode, use->code_address);
	use->code_is_exact = true;
	use->indexed = (int32_t)access->indexed;
	use->has_index = access->indexed == (uint64_t)(int64_t)use->indexed;
}

static bool use_has_key(const void *use, const void *key)
{
	return !memcmp(&((const struct c2c_use *)use)->key, key, sizeof(struct c2c_use_key));
}

static struct c2c_use *use_of(struct accesses *accesses, const struct access *access)
{
	struct c2c_use *use = table_find(&accesses->uses, access->hash, use_has_key, &access->key);

	if (use)
		return use;

	struct c2c_line *line = line_of(accesses->c2c, access);

	use = ARENA_NEW(&accesses->c2c->arena, struct c2c_use);
	use->key = access->key;
	use->line = line;
	describe_code(accesses->c2c, access, use);
	if (use->key.is_nearby) {
		use->next = line->nearby_uses;
		line->nearby_uses = use;
	} else {
		*(line->uses ? &line->last_use->next : &line->uses) = use;
		line->last_use = use;
	}
	table_add(&accesses->uses, access->hash, use);
	return use;
}

static void count(struct accesses *accesses, const struct access *access)
{
	struct c2c_use *use = access->use;
	const uint64_t of_parts = BIT(PART_COUNTERS) - 1;
	const uint64_t latencies = access->counters & (BIT(LATENCY_COUNTERS) - 1);

	counters_raise(use->tally.counters, access->counters & of_parts);
	if (!use->key.is_nearby)
		counters_raise(use->line->counters, access->counters & ~of_parts);
	use->period += access->period;
	if (latencies)
		use->tally.cycles[__builtin_ctzll(latencies)] += access->weight;
	if (access->cpu >= 0)
		use->cpus |= BIT(access->cpu % 64);
	if (access->decoded.function)
		overlaps_add(&accesses->overlaps, &accesses->c2c->timeline,
			     (struct visit){ use, access->time, .cpu = access->cpu },
			     access->window_start);
	else if (accesses->c2c->is_inferred)
		transfers_add(&accesses->transfers, use, access->cpu, access->counters,
			      access->weight);
}

void accesses_flush(struct accesses *accesses)
{
	struct access *const first = accesses->batch, *const end = first + accesses->waiting;

	for (struct access *access = first; access < end; access++) {
		access->hash = hash_bytes(&access->key, sizeof(access->key));
		table_prefetch_slot(&accesses->uses, access->hash);
	}
	for (const struct access *access = first; access < end; access++)
		table_prefetch_item(&accesses->uses, access->hash, sizeof(struct c2c_use));
	for (struct access *access = first; access < end; access++) {
		access->use = use_of(accesses, access);
		prefetch_bytes(&access->use->line->counters[PART_COUNTERS],
			       (ALL_COUNTERS - PART_COUNTERS) * sizeof(uint64_t));
	}
	for (const struct access *access = first; access < end; access++)
		count(accesses, access);
	accesses->waiting = 0;
}

static void add_to_line(const struct c2c_use *use)
{
	struct c2c_line *line = use->line;

	if (use->key.is_nearby)
		return;
	line->period += use->period;
	for (size_t counter = 0; counter < PART_COUNTERS; counter++)
		line->counters[counter] += use->tally.counters[counter];
	for (size_t counter = 0; counter < COUNT_UNCONTENDED_LOADS; counter++)
		line->contended_cycles += use->tally.cycles[counter];
}

void accesses_sum_up(struct accesses *accesses)
{
	struct c2c *c2c = accesses->c2c;
	const struct c2c_use *use;

	table_for_each(use, &accesses->uses)
		add_to_line(use);
	for (size_t i = 0; i < c2c->lines.entries.count; i++) {
		for (size_t counter = 0; counter < ALL_COUNTERS; counter++)
			c2c->totals[counter] += c2c_line_at(c2c, i)->counters[counter];
	}
}
