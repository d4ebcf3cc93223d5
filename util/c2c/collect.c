#include "util/c2c/collect.h"

#include "util/c2c/nodes.h"
#include "util/c2c/overlap.h"
#include "util/c2c/rows.h"

#define PRECISE_WITHOUT_SKID 2

struct collector {
	struct c2c *c2c;
	const struct filter *filter;
	struct table uses;
	struct cpu_nodes nodes;
	VECTOR(struct timer_site *) sites; /* by frame index */
	struct overlaps overlaps;
	uint64_t other_samples;
};

/* What either kind of sample tells of one access. */
struct access {
	const struct sample *sample;
	const struct thread *thread;
	const struct stack *stack;
	struct data_place place;
	uint64_t counters;
	const struct timer_site *site; /* NULL in a hardware sample */
	uint64_t indexed;
};

static struct hist_entry *new_line(void *context, const struct hist_point *point)
{
	struct c2c *c2c = context;
	struct c2c_line *line = ARENA_NEW(&c2c->arena, struct c2c_line);

	line->hist.point = *point;
	line->hist.point.facts = arena_copy(&c2c->arena, point->facts, sizeof(*point->facts));
	c2c_line_init_rows(c2c, line);
	return &line->hist;
}

static void free_line(void *context, struct hist_entry *entry)
{
	(void)context;
	hists_deinit(&CONTAINER_OF(entry, struct c2c_line, hist)->rows);
}

static const struct hist_entry_ops line_ops = { new_line, free_line };

static struct c2c_line *line_of(struct c2c *c2c, const struct access *access)
{
	const struct sample_facts facts = { .line = cacheline_id_of(&access->place,
								    c2c->line_size) };
	struct hist_entry *entry =
		hists_entry_for(&c2c->lines, &(struct hist_point){ .facts = &facts });
	struct c2c_line *line = CONTAINER_OF(entry, struct c2c_line, hist);

	if (!line->uses) {
		line->address = cacheline_start(access->place.address, c2c->line_size);
		line->mode = access->place.mode;
		line->map = access->place.map;
		line->naming_map = data_place_naming_map(&access->place, access->thread);
	}
	return line;
}

static void describe_code(struct c2c *c2c, const struct access *access, struct c2c_use *use)
{
	const struct sample *sample = access->sample;

	if (!access->site) {
		use->code = access->stack->leaf;
		use->code_address = sample->ip;
		use->code_is_exact = (sample->misc & PERF_RECORD_MISC_EXACT_IP) ||
				     attr_precise_ip(&sample->event->attr) >= PRECISE_WITHOUT_SKID;
		return;
	}
	use->code_address = sample->ip - access->site->length;
	use->code = stacks_frame_at(c2c->stacks, access->thread, sample->mode, use->code_address);
	use->code_is_exact = true;
	use->indexed = (int32_t)access->indexed;
	use->has_index = access->indexed == (uint64_t)(int64_t)use->indexed;
}

static bool use_has_key(const void *use, const void *key)
{
	return !memcmp(&((const struct c2c_use *)use)->key, key, sizeof(struct c2c_use_key));
}

static struct c2c_use *use_of(struct collector *collector, struct c2c_line *line,
			      const struct access *access)
{
	struct c2c *c2c = collector->c2c;
	const int32_t cpu = access->sample->at.cpu;
	const struct c2c_use_key key = {
		.line = line,
		.thread = access->thread,
		.comm = access->thread->comm,
		.stack = access->stack,
		.physical_line = cacheline_start(access->sample->physical_address, c2c->line_size),
		.offset = (uint16_t)(access->place.address % c2c->line_size),
		.size = access->site ? access->site->size : 0,
		.cpu_word = (uint16_t)(MAX(cpu, 0) / 64),
		.cpu_node = cpu_nodes_find(&collector->nodes, cpu),
	};
	const uint64_t hash = hash_bytes(&key, sizeof(key));
	struct c2c_use *use = table_find(&collector->uses, hash, use_has_key, &key);

	if (use)
		return use;
	use = ARENA_NEW(&c2c->arena, struct c2c_use);
	use->key = key;
	describe_code(c2c, access, use);
	*(line->uses ? &line->last_use->next : &line->uses) = use;
	line->last_use = use;
	table_add(&collector->uses, hash, use);
	return use;
}

static void add_access(struct collector *collector, const struct access *access)
{
	const struct sample *sample = access->sample;
	struct c2c_line *line = line_of(collector->c2c, access);
	struct c2c_use *use = use_of(collector, line, access);
	const uint64_t latencies = access->counters & (BIT(LATENCY_COUNTERS) - 1);

	counters_raise(line->counters, access->counters);
	line->hist.weight.period += sample->period;
	counters_raise(use->tally.counters, access->counters & (BIT(PART_COUNTERS) - 1));
	use->period += sample->period;
	if (latencies)
		use->tally.cycles[__builtin_ctzll(latencies)] += sample->weight;
	if (access->counters & BIT(COUNT_CONTENDED))
		line->contended_cycles += sample->weight;
	if (sample->at.cpu >= 0)
		use->cpus |= BIT(sample->at.cpu % 64);
	if (access->site)
		overlaps_add(&collector->overlaps, line, use, sample);
}

static void find_place(const struct c2c *c2c, struct access *access, uint64_t address)
{
	access->place = data_place_find(&c2c->session->machine, access->thread,
					access->sample->mode, address);
}

static void add_hardware_sample(struct collector *collector, struct access *access)
{
	const struct sample *sample = access->sample;

	access->counters = c2c_classify(sample->data_src, sample->address);
	if (!sample->address || (access->counters & BIT(COUNT_UNPARSED)))
		return;
	find_place(collector->c2c, access, sample->address);
	/* This counter is perf's, which gives a kernel sample only the kernel's maps. */
	if (!access->stack->leaf->dso || !access->place.map || access->place.mode != sample->mode)
		access->counters |= BIT(COUNT_UNMAPPED);
	add_access(collector, access);
}

static const struct timer_site *site_of(struct collector *collector, const struct frame *frame)
{
	while (collector->sites.count <= frame->index)
		vector_push(&collector->sites, NULL);

	struct timer_site **site = &collector->sites.items[frame->index];

	if (!*site) {
		*site = ARENA_NEW(&collector->c2c->arena, struct timer_site);
		**site = timer_site_at(&collector->c2c->code, frame);
	}
	return *site;
}

static void add_timer_sample(struct collector *collector, struct access *access)
{
	const struct timer_site *site = site_of(collector, access->stack->leaf);
	struct timer_access found;
	const enum timer_outcome outcome = timer_site_access(site, access->sample, &found);

	collector->c2c->timer_outcomes[outcome]++;
	access->counters = BIT(COUNT_SAMPLES);
	if (outcome != TIMER_ACCESS)
		return;
	access->counters |= site->writes ? BIT(COUNT_STORES) | BIT(COUNT_WRITES) : BIT(COUNT_LOADS);
	access->site = site;
	access->indexed = found.indexed;
	find_place(collector->c2c, access, found.address);
	add_access(collector, access);
}

static struct error *on_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct collector *collector = context;
	struct c2c *c2c = collector->c2c;

	if (!c2c_reads_event(c2c, sample->event)) {
		collector->other_samples++;
		return NULL;
	}

	struct access access = { sample, thread, stacks_of_sample(c2c->stacks, sample, thread) };

	if (!filter_allows(collector->filter, sample, thread, access.stack->leaf))
		return NULL;
	if (c2c->is_estimate)
		add_timer_sample(collector, &access);
	else
		add_hardware_sample(collector, &access);
	counters_raise(c2c->totals, access.counters);
	return NULL;
}

struct error *c2c_collect(struct c2c *c2c, const struct filter *filter)
{
	struct collector collector = { .c2c = c2c, .filter = filter };

	c2c->line_key = sort_key_find("dcacheline");
	hists_init(&c2c->lines, &c2c->line_key, 1, &line_ops, c2c);
	cpu_nodes_init(&collector.nodes, &c2c->session->recording->features);

	struct error *error = session_run(
		c2c->session, &(struct tool){ .context = &collector, .sample = on_sample });

	if (collector.other_samples)
		notes_add(c2c->session->notes, NOTE_WARNING,
			  "%" PRIu64 " samples of other events were left out",
			  collector.other_samples);
	table_deinit(&collector.uses);
	cpu_nodes_deinit(&collector.nodes);
	vector_deinit(&collector.sites);
	overlaps_deinit(&collector.overlaps);
	return error;
}
