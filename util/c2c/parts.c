#include "util/c2c/parts.h"

struct evidence {
	const struct c2c_use *use;
	struct usage usage;
	size_t position; /* makes every order a total one */
};

struct evidence_list {
	VECTOR(struct evidence) list;
};

static struct usage usage_of(const struct c2c_use *use, uint64_t samples, uint64_t contended)
{
	const uint64_t writes = MIN(samples, use->tally.counters[COUNT_WRITES]);

	return use->key.is_nearby ? (struct usage){ samples, writes, 0, samples, writes }
				  : (struct usage){ samples, writes, contended };
}

static void usage_add(struct usage *sum, struct usage usage)
{
	sum->samples += usage.samples;
	sum->writes += usage.writes;
	sum->contended += usage.contended;
	sum->nearby += usage.nearby;
	sum->nearby_writes += usage.nearby_writes;
}

/* Evidence comes in the order of the threads. */
static void users_add(struct users *users, const struct evidence *evidence)
{
	const struct c2c_use_key *key = &evidence->use->key;

	if (!users->list.count || vector_last(&users->list)->thread != key->thread)
		vector_push(&users->list, (struct user){ .index = key->thread->index,
							 .thread = key->thread,
							 .first_offset = key->offset });

	struct user *user = vector_last(&users->list);

	user->comm = key->comm;
	user->first_offset = MIN(user->first_offset, key->offset);
	user->last_offset = MAX(user->last_offset, key->offset);
	usage_add(&user->usage, evidence->usage);
}

struct usage users_usage_of(const struct users *users, const struct user *user)
{
	const struct user *found = vector_floor(&users->list, index, user->index);

	return found && found->index == user->index ? found->usage : (struct usage){ 0 };
}

const struct user *users_busiest(const struct users *users, bool by_writes)
{
	const struct user *busiest = users->list.items;

	vector_for_each(user, &users->list) {
		if (by_writes ? user->usage.writes > busiest->usage.writes
			      : user->usage.samples > busiest->usage.samples)
			busiest = user;
	}
	return busiest;
}

static int compare_by_thread(const void *left, const void *right)
{
	const struct evidence *a = left, *b = right;
	const int order = COMPARE(a->use->key.thread->index, b->use->key.thread->index);

	return order ? order : COMPARE(a->position, b->position);
}

static int compare_by_code(const void *left, const void *right)
{
	const struct evidence *a = left, *b = right;
	const int order = COMPARE(a->use->code->index, b->use->code->index);

	return order ? order : compare_by_thread(a, b);
}

static int compare_sites(const void *left, const void *right)
{
	const struct access_site *a = left, *b = right;
	const int order = COMPARE(usage_awaited(b->usage).samples, usage_awaited(a->usage).samples)
				  ?: COMPARE(b->usage.samples, a->usage.samples);

	return order ? order : COMPARE(a->code->index, b->code->index);
}

/* A member has its own extent. Anything else reaches as far as its accesses or the next part. */
static void add_part(struct line_parts *parts, struct data_name data, uint32_t offset,
		     uint32_t access_size, uint32_t line_size)
{
	struct line_part *previous = parts->parts.count ? vector_last(&parts->parts) : NULL;
	const int64_t earliest = previous ? previous->offset + 1 : 0;
	const uint64_t reach =
		data.is_member ? data.size - (uint64_t)(offset - data.start) : MAX(access_size, 1);
	const uint32_t start = (uint32_t)MAX(data.start, earliest);

	if (previous)
		previous->size = MIN(previous->size, start - previous->offset);
	vector_push(&parts->parts,
		    (struct line_part){
			    .offset = start,
			    .size = offset - start + (uint32_t)MIN(reach, line_size - offset),
			    .size_is_known = data.is_member || access_size,
			    .data = data,
		    });
}

static bool is_in_last_member(const struct line_parts *parts, uint32_t offset)
{
	const struct line_part *last = parts->parts.count ? vector_last(&parts->parts) : NULL;

	return last && last->data.is_member && offset < last->offset + last->size;
}

static void cut_line(struct line_parts *parts, const struct evidence_list *all, uint32_t line_size,
		     struct line_namer *namer)
{
	struct start {
		bool is_used;
		uint16_t widest;
	};
	AUTO_FREE struct start *starts = xcalloc(line_size, sizeof(*starts));

	vector_for_each(evidence, &all->list) {
		struct start *start = &starts[evidence->use->key.offset];

		*start = (struct start){ true, MAX(start->widest, evidence->use->key.size) };
	}
	for (uint32_t offset = 0; offset < line_size; offset++) {
		if (starts[offset].is_used && !is_in_last_member(parts, offset))
			add_part(parts, line_namer_name(namer, offset), offset,
				 starts[offset].widest, line_size);
	}
}

static void fill_sites(struct line_part *part, struct evidence_list *own)
{
	uint64_t busiest = 0;

	vector_sort(&own->list, compare_by_code);
	vector_for_each(evidence, &own->list) {
		if (!part->sites.count || vector_last(&part->sites)->code != evidence->use->code) {
			vector_push(&part->sites,
				    (struct access_site){ .code = evidence->use->code });
			busiest = 0;
		}

		struct access_site *site = vector_last(&part->sites);

		usage_add(&site->usage, evidence->usage);
		users_add(&site->users, evidence);
		if (evidence->usage.samples > busiest) {
			busiest = evidence->usage.samples;
			site->stack = evidence->use->key.stack;
		}
	}
	vector_sort(&part->sites, compare_sites);
}

/* A wide access counts in every part that it covers. */
static void fill_part(struct line_part *part, const struct evidence_list *all)
{
	AUTO_VECTOR struct evidence_list own = { 0 };

	vector_for_each(evidence, &all->list) {
		const uint32_t start = evidence->use->key.offset, size = evidence->use->key.size;

		if (start >= part->offset + part->size || start + MAX(size, 1) <= part->offset)
			continue;
		usage_add(&part->usage, evidence->usage);
		users_add(&part->users, evidence);
		vector_push(&own.list, *evidence);
	}
	fill_sites(part, &own);
}

static void add_evidence(struct evidence_list *all, const struct c2c *c2c,
			 const struct c2c_use *uses)
{
	for (const struct c2c_use *use = uses; use; use = use->next) {
		const uint64_t *counters = use->tally.counters;
		const struct usage usage =
			usage_of(use, counters[c2c->is_estimate ? COUNT_CONTENDED : COUNT_SAMPLES],
				 counters[COUNT_CONTENDED]);

		if (usage.samples)
			vector_push(&all->list, (struct evidence){ use, usage, all->list.count });
	}
}

static void start_parts(struct line_parts *parts, struct evidence_list *all)
{
	*parts = (struct line_parts){ 0 };
	vector_sort(&all->list, compare_by_thread);
	vector_for_each(evidence, &all->list) {
		usage_add(&parts->usage, evidence->usage);
		users_add(&parts->users, evidence);
	}
}

void line_parts_init(struct line_parts *parts, const struct c2c *c2c, struct line_namer *namer)
{
	AUTO_VECTOR struct evidence_list all = { 0 };

	add_evidence(&all, c2c, namer->line->uses);
	add_evidence(&all, c2c, namer->line->nearby_uses);
	start_parts(parts, &all);
	cut_line(parts, &all, c2c->line_size, namer);
	vector_for_each(part, &parts->parts)
		fill_part(part, &all);
}

/* "grid[3][7].count" becomes "grid[][].count". */
static const char *without_indexes(struct arena *arena, const char *name)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	while (*name) {
		const size_t digits = *name == '[' ? strspn(name + 1, "0123456789") : 0;

		strbuf_add_char(&text, *name);
		name += 1 + (name[1 + digits] == ']' ? digits : 0);
	}
	return arena_strdup(arena, strbuf_text(&text));
}

void array_parts_init(struct line_parts *parts, const struct visits *visits,
		      struct line_namer *namer)
{
	AUTO_VECTOR struct evidence_list all = { 0 };

	vector_for_each(visit, &visits->list)
		vector_push(&all.list,
			    (struct evidence){ (*visit)->use, usage_of((*visit)->use, 1, 1),
					       all.list.count });
	start_parts(parts, &all);

	struct line_part *part = vector_add(&parts->parts);

	part->data = line_namer_name(namer, namer->line->uses->key.offset);
	part->data.name = part->data.is_member ? without_indexes(namer->arena, part->data.name)
					       : part->data.owner;
	/* Every offset belongs to it. */
	part->size = UINT16_MAX;
	fill_part(part, &all);
	part->size = 1;
}

void line_parts_deinit(struct line_parts *parts)
{
	vector_for_each(part, &parts->parts) {
		vector_for_each(site, &part->sites)
			vector_deinit(&site->users.list);
		vector_deinit(&part->sites);
		vector_deinit(&part->users.list);
	}
	vector_deinit(&parts->parts);
	vector_deinit(&parts->users.list);
}

void access_site_calls(const struct c2c *c2c, const struct access_site *site, struct calls *calls)
{
	const bool inlines = c2c->options->stacks.inlines;
	const uint32_t depth = c2c->has_call_graphs ? MAX(site->stack->depth, 1) : 1;

	for (uint32_t i = 0; i < depth; i++) {
		/* A timer sample's stack starts just after the access. */
		const struct frame *frame = i ? site->stack->frames[i] : site->code;

		for (size_t level = 0; level < frame_call_count(frame, inlines); level++)
			vector_push(&calls->list, frame_call(frame, inlines, level));
	}
}
