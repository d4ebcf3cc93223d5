#include "util/c2c/rows.h"

#include "util/base/text.h"

static uint64_t hash_offset(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return point->facts->data_address;
}

static uint64_t hash_process(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return (uint32_t)point->thread->pid;
}

static uint64_t hash_thread(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return (uint64_t)(uint32_t)point->thread->tid << 32 | point->thread->index;
}

static uint64_t hash_binary(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return dso_rank(point->call.frame->dso);
}

static uint64_t hash_instruction(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return point->call.frame->address;
}

static int compare_instructions(const struct sort_key *key, const struct hist_point *a,
				const struct hist_point *b)
{
	const int order = COMPARE(hash_binary(key, a), hash_binary(key, b));

	return order ? order : COMPARE(hash_instruction(key, a), hash_instruction(key, b));
}

static const struct sort_key offset_key = { .name = "offset", .hash = hash_offset };

/* In the order of enum c2c_coalesce. */
static const struct sort_key coalesce_keys[] = {
	{ .name = "pid", .hash = hash_process },
	{ .name = "tid", .hash = hash_thread },
	{ .name = "iaddr", .hash = hash_instruction, .compare = compare_instructions },
	{ .name = "dso", .hash = hash_binary },
};

struct error *c2c_coalesce_parse(void *coalesce, const char *text)
{
	AUTO_STRBUF struct strbuf item = { 0 };
	unsigned keys = 0;

	while (text_next_item(&text, ',', &item)) {
		size_t i = 0;

		while (!text_equal(coalesce_keys[i].name, strbuf_text(&item))) {
			if (++i == ARRAY_SIZE(coalesce_keys))
				return error_new(ERR_USAGE,
						 "'%s' is not one of pid, tid, iaddr and dso",
						 strbuf_text(&item));
		}
		keys |= 1U << i;
	}
	*(unsigned *)coalesce = keys;
	return NULL;
}

void c2c_init_row_keys(struct c2c *c2c)
{
	vector_push(&c2c->row_keys.list, &offset_key);
	for (size_t i = 0; i < ARRAY_SIZE(coalesce_keys); i++) {
		if (c2c->options->coalesce & BIT(i))
			vector_push(&c2c->row_keys.list, &coalesce_keys[i]);
	}
	c2c->facts_of_offset = ARENA_ARRAY(&c2c->arena, struct sample_facts, c2c->line_size);
	for (uint32_t offset = 0; offset < c2c->line_size; offset++)
		c2c->facts_of_offset[offset].data_address = offset;
}

static struct c2c_row *row_of(const struct hist_entry *entry)
{
	return CONTAINER_OF(entry, struct c2c_row, hist);
}

static struct hist_entry *new_row(void *context, const struct hist_point *point)
{
	struct c2c_row *row = ARENA_NEW(context, struct c2c_row);

	row->hist.point = *point;
	row->offset = (uint32_t)point->facts->data_address;
	return &row->hist;
}

static void free_row(void *context UNUSED, struct hist_entry *entry)
{
	vector_deinit(&row_of(entry)->uses);
}

static const struct hist_entry_ops row_ops = { new_row, free_row };

void c2c_line_init_rows(struct c2c *c2c, struct c2c_line *line)
{
	hists_init(&line->rows, c2c->row_keys.list.items, c2c->row_keys.list.count, &row_ops,
		   &c2c->arena);
}

static void add_use(const struct c2c *c2c, struct c2c_line *line, const struct c2c_use *use)
{
	const struct hist_point point = {
		.thread = use->key.thread,
		.comm = use->key.comm,
		.call = frame_call(use->code, false, 0),
		.facts = &c2c->facts_of_offset[use->key.offset],
	};
	struct c2c_row *row = row_of(hists_entry_for(&line->rows, &point));

	for (size_t i = 0; i < PART_COUNTERS; i++)
		row->tally.counters[i] += use->tally.counters[i];
	for (size_t i = 0; i < LATENCY_COUNTERS; i++)
		row->tally.cycles[i] += use->tally.cycles[i];
	vector_push(&row->uses, use);
}

static bool is_shown(const struct c2c *c2c, const struct c2c_row *row)
{
	return c2c->is_estimate ||
	       counters_sum(row->tally.counters, c2c->metric_counters | BIT(COUNT_STORES));
}

static int compare_rows(const void *context, const struct hist_entry *left,
			const struct hist_entry *right)
{
	const struct c2c *c2c = context;
	const struct c2c_row *a = row_of(left), *b = row_of(right);
	const uint64_t measures[] = { c2c->metric_counters, BIT(COUNT_CONTENDED) };
	int order = COMPARE(is_shown(c2c, b), is_shown(c2c, a));

	if (!order)
		order = COMPARE(a->offset, b->offset);
	for (size_t i = 0; !order && i < ARRAY_SIZE(measures); i++)
		order = COMPARE(counters_sum(b->tally.counters, measures[i]),
				counters_sum(a->tally.counters, measures[i]));
	return order;
}

void c2c_line_fill_rows(const struct c2c *c2c, struct c2c_line *line)
{
	if (line->rows.entries.count)
		return;
	for (const struct c2c_use *use = line->uses; use; use = use->next)
		add_use(c2c, line, use);
	hists_sort(&line->rows, compare_rows, c2c);
	vector_for_each(entry, &line->rows.entries)
		line->shown_rows += is_shown(c2c, row_of(*entry));
}

void c2c_find_paths(struct c2c *c2c)
{
	AUTO_VECTOR VECTOR(struct c2c_use *) uses = { 0 };
	AUTO_VECTOR VECTOR(const struct stack *) stacks = { 0 };
	CLEANUP(call_index_deinit) struct call_index calls;
	CLEANUP(call_paths_deinit) struct call_paths paths;

	call_index_init(&calls, stacks_frames(c2c->stacks), stacks_options(c2c->stacks)->inlines);
	for (size_t i = 0; i < c2c->shown_lines; i++) {
		for (struct c2c_use *use = c2c_line_at(c2c, i)->uses; use; use = use->next) {
			vector_push(&uses, use);
			vector_push(&stacks, use->key.stack);
			call_index_use_chain(&calls, use->key.stack);
		}
	}
	/* One job, since only these frames are worth looking up, and so none is resolved. */
	call_index_number(&calls, 1);
	call_paths_find(&paths,
			&(struct path_request){ &c2c->options->call_graph, stacks.items,
						stacks.count, &calls, .jobs = 1 },
			&c2c->arena);
	for (size_t i = 0; i < uses.count; i++)
		uses.items[i]->path = &paths.list[paths.of_stack.of_item[i]];
}

void c2c_row_fill_tree(const struct c2c *c2c, const struct c2c_row *row, struct call_tree *tree)
{
	if (!c2c->has_call_graphs)
		return;
	vector_for_each(use, &row->uses)
		call_tree_add(tree, &(struct call_trace){
					    .path = (*use)->path,
					    .period = (*use)->period,
					    .samples = (*use)->tally.counters[COUNT_SAMPLES],
				    });
}

uint64_t c2c_mean_cycles(const struct c2c_tally *tally, enum c2c_counter counter)
{
	const uint64_t count = tally->counters[counter], cycles = tally->cycles[counter];

	if (!count)
		return 0;

	/* Halves go to the even side, as they do in perf's printf. */
	const uint64_t mean = cycles / count, twice_rest = 2 * (cycles % count);

	return mean + (twice_rest > count || (twice_rest == count && mean % 2));
}
