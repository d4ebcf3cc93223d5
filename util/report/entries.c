#include "util/report/entries.h"

#include "util/base/item-set.h"

#define ROWS_PER_UPDATE 256

/* Rows that count in the same entries, in the same way. */
struct bundle {
	const struct hist_entry *context;
	const struct call_path *path;
	const struct profile_row *history; /* the only row, if it has branch counts */
	uint32_t place, member;

	struct hist_weight weight;
};

/* A bundle counts in an entry, whose call tree gets the bundle's path from `start` on. */
struct entry_use {
	uint32_t bundle, start;
};

struct pair {
	uint32_t context, place;
	struct report_entry *entry;
};

struct report_builder {
	struct report *report;
	const uint32_t *table_of_metric;
	struct classifier classifier;

	VECTOR(struct bundle *) bundles;
	struct item_set bundles_by_calls; /* by path, or without paths by place */
	struct item_set pairs;		  /* by place */

	struct arena arena;
};

static struct hist_entry *new_entry(void *context, const struct hist_point *point)
{
	struct report *report = context;
	struct report_entry *entry = ARENA_NEW(&report->arena, struct report_entry);

	entry->hist.point = *point;
	return &entry->hist;
}

static void free_levels_below(void *context UNUSED, struct hist_entry *hist_entry)
{
	struct report_entry *entry = report_entry_of(hist_entry);

	hists_deinit(entry->below);
}

static const struct hist_entry_ops upper_level_ops = { new_entry, free_levels_below };
static const struct hist_entry_ops last_level_ops = { new_entry };

void report_init_level(struct report *report, struct report_table *table, unsigned level,
		       struct hists *hists)
{
	size_t first = 0, count = 0;

	vector_for_each(column, &table->order.list) {
		first += column->key && column->level < level;
		count += column->key && column->level == level;
	}
	hists_init(hists, count ? table->keys.list.items + first : NULL, count,
		   level + 1 < report->layout->levels ? &upper_level_ops : &last_level_ops, report);
}

static struct report_table *table_of(const struct report_builder *builder,
				     const struct metric *metric)
{
	return builder->report->all_tables.items[builder->table_of_metric[metric->index]];
}

/* A new entry in the last level, where each pair has its own, with those above it. */
static struct report_entry *make_entry(struct report_builder *builder,
				       const struct hist_point *point)
{
	struct report *report = builder->report;
	struct report_table *table = table_of(builder, point->metric);
	struct report_entry *above = NULL;

	for (unsigned level = 0; level < report->layout->levels; level++) {
		if (above && !above->below) {
			above->below = ARENA_NEW(&report->arena, struct hists);
			report_init_level(report, table, level, above->below);
		}

		struct hists *hists = above ? above->below : &table->hists;
		struct report_entry *entry = report_entry_of(level + 1 < report->layout->levels
								     ? hists_entry_for(hists, point)
								     : hists_append(hists, point));

		entry->level = level;
		entry->above = above;
		if (table->metric_count > 1 && !entry->members)
			entry->members = ARENA_ARRAY(&report->arena, struct hist_weight,
						     table->metric_count - 1);
		above = entry;
	}
	return above;
}

static struct report_entry *entry_at(struct report_builder *builder,
				     const struct hist_entry *context, uint32_t place)
{
	const struct pair wanted = { context->index, place };
	void *item;

	if (item_set_intern(&builder->pairs, place, ITEM_KEY(&wanted, entry), &builder->arena,
			    &item)) {
		const struct hist_point point =
			classifier_point(&builder->classifier, context, place);

		((struct pair *)item)->entry = make_entry(builder, &point);
	}
	return ((struct pair *)item)->entry;
}

static struct bundle *bundle_for(struct report_builder *builder, const struct bundle *wanted)
{
	const uint32_t place = wanted->place == PLACE_FILTERED ? 0 : wanted->place;
	void *bundle;

	if (item_set_intern(&builder->bundles_by_calls, wanted->path ? wanted->path->index : place,
			    ITEM_KEY(wanted, weight), &builder->arena, &bundle))
		vector_push(&builder->bundles, bundle);
	return bundle;
}

static struct memory_sums *memory_of(struct report_builder *builder, struct hist_weight *weight)
{
	if (!weight->memory)
		weight->memory = ARENA_NEW(&builder->arena, struct memory_sums);
	return weight->memory;
}

static void bundle_row(struct report_builder *builder, const struct profile_row *row)
{
	const struct hist_options *options = &builder->report->layout->options;
	struct report_table *table = table_of(builder, row->metric);
	const uint32_t member = row->metric->index - table->metric->index;
	struct row_class class;

	if (!classify_row(&builder->classifier, row, &class))
		return;
	if (options->percentage == PERCENTAGE_ABSOLUTE ||
	    (class.context && class.place != PLACE_FILTERED)) {
		table->totals[member] += row->period;
		table->latency_totals[member] += profile_row_latency(row);
		table->period += row->period;
		if (row->facts && row->facts->access)
			typing_add(&table->typing, row->facts->access, row->period);
		table->samples += row->samples;
	}
	table->has_samples = true;
	table->has_stacks |= row->stack->depth > 0;
	if (!class.context)
		return;

	const struct profile_row *history = options->unit == PROFILE_BRANCH_HISTORY ? row : NULL;
	const struct bundle wanted = { class.context, class.path, history, class.place, member };
	struct hist_weight *weight = &bundle_for(builder, &wanted)->weight;

	weight->period += row->period;
	weight->latency += profile_row_latency(row);
	weight->samples += row->samples;
	if (builder->report->layout->sums_memory) {
		memory_sums_add(memory_of(builder, weight), row->facts, row->period, row->samples);
		memory_sums_add(&table->memory, row->facts, row->period, row->samples);
	}
	weight->kernel_period += row->stack->leaf->mode == MODE_KERNEL ? row->period : 0;
	weight->user_period += row->stack->leaf->mode == MODE_USER ? row->period : 0;
}

static struct hist_weight *weight_in(struct report_entry *entry, const struct bundle *bundle)
{
	return bundle->member ? &entry->members[bundle->member - 1] : &entry->hist.weight;
}

static void count_as_own(struct report_builder *builder, struct report_entry *entry,
			 const struct bundle *bundle)
{
	for (; entry; entry = entry->above) {
		struct hist_weight *weight = weight_in(entry, bundle);

		weight->period += bundle->weight.period;
		weight->latency += bundle->weight.latency;
		weight->samples += bundle->weight.samples;
		if (bundle->weight.memory)
			memory_sums_merge(memory_of(builder, weight), bundle->weight.memory);
		weight->kernel_period += bundle->weight.kernel_period;
		weight->user_period += bundle->weight.user_period;
	}
}

/* In the arena, because freeing a vector for each entry would take longer than filling it. */
static void add_use(struct report_builder *builder, struct report_entry *entry,
		    struct entry_use use)
{
	if (entry->uses.count == entry->uses.capacity) {
		const struct entry_use *old = entry->uses.items;

		entry->uses.capacity = MAX(2 * entry->uses.count, 1);
		entry->uses.items =
			ARENA_ARRAY(&builder->arena, struct entry_use, entry->uses.capacity);
		if (old)
			memcpy(entry->uses.items, old, entry->uses.count * sizeof(use));
	}
	entry->uses.items[entry->uses.count++] = use;
}

/* A recursive function counts each sample once, where the path first meets it. */
static void count_as_child(struct report_builder *builder, struct report_entry *entry,
			   struct entry_use use)
{
	const struct bundle *bundle = builder->bundles.items[use.bundle];

	if (entry->last_bundle == use.bundle + 1)
		return;
	entry->last_bundle = use.bundle + 1;
	weight_in(entry, bundle)->children += bundle->weight.period;
	weight_in(entry, bundle)->children_latency += bundle->weight.latency;

	/* As in perf, a group shows its leader's call graphs. */
	if (builder->report->layout->call_graph.style == CALL_GRAPH_NONE || bundle->member ||
	    !bundle->path->length)
		return;
	entry->longest_chain = MAX(entry->longest_chain, bundle->path->length - use.start);
	add_use(builder, entry, use);
}

static void count_bundle(struct report_builder *builder, uint32_t index)
{
	const struct bundle *bundle = builder->bundles.items[index];

	if (bundle->place != PLACE_FILTERED) {
		struct report_entry *entry = entry_at(builder, bundle->context, bundle->place);

		count_as_own(builder, entry, bundle);
		count_as_child(builder, entry, (struct entry_use){ index, 0 });
	}
	for (uint32_t i = 0; builder->report->layout->children && i < bundle->path->length; i++) {
		const uint32_t place = bundle->path->steps[i]->group;

		if (place != PLACE_FILTERED)
			count_as_child(builder, entry_at(builder, bundle->context, place),
				       (struct entry_use){ index, i });
	}
}

struct error *report_add_rows(struct report *report, const uint32_t *table_of_metric)
{
	const struct profile *profile = report->profile;
	struct report_builder *builder = report->builder = NEW(struct report_builder);

	builder->report = report;
	builder->table_of_metric = table_of_metric;
	classifier_init(&builder->classifier, profile, report->layout, &report->selection,
			table_of_metric);
	for (size_t i = 0; i < profile->rows.count; i++) {
		if (i % ROWS_PER_UPDATE == 0)
			TRY(progress_update(profile->session->progress, "Sorting", i,
					    profile->rows.count));
		bundle_row(builder, profile_row_in_turn(profile, i));
	}
	item_set_deinit(&builder->bundles_by_calls);
	for (uint32_t i = 0; i < builder->bundles.count; i++) {
		if (i % ROWS_PER_UPDATE == 0)
			TRY(progress_update(profile->session->progress, "Adding up", i,
					    builder->bundles.count));
		count_bundle(builder, i);
	}
	return NULL;
}

void report_builder_destroy(struct report_builder *builder)
{
	classifier_deinit(&builder->classifier);
	vector_deinit(&builder->bundles);
	item_set_deinit(&builder->bundles_by_calls);
	item_set_deinit(&builder->pairs);
	arena_deinit(&builder->arena);
	free(builder);
}

/* The profile counts branches by frame, and a tree by step. */
static const struct branch_counts *counts_by_step(const struct report *report,
						  const struct bundle *bundle, struct arena *arena)
{
	const struct stack *stack = bundle->history->stack;
	const struct branch_counts *by_frame =
		profile_branch_counts(report->profile, bundle->history);
	const bool reversed = report->layout->call_graph.order == CALL_ORDER_CALLER;
	struct branch_counts *counts =
		ARENA_ARRAY(arena, struct branch_counts, bundle->path->length);

	for (size_t i = 0, step = 0; i < stack->depth; i++) {
		const size_t at = reversed ? stack->depth - 1 - i : i;
		size_t steps = call_paths_steps_of_frame(report->builder->classifier.paths,
							 stack->frames[at]);

		for (; steps; steps--)
			counts[step++] = by_frame[at];
	}
	return counts;
}

void report_fill_tree(const struct report *report, const struct report_entry *entry,
		      struct call_tree *tree)
{
	if (entry->below) {
		vector_for_each(inner, &entry->below->entries)
			report_fill_tree(report, report_entry_of(*inner), tree);
	}
	vector_for_each(use, &entry->uses) {
		const struct bundle *bundle = report->builder->bundles.items[use->bundle];
		const struct call_trace trace = {
			.path = bundle->path,
			.start = use->start,
			.period = bundle->weight.period,
			.samples = bundle->weight.samples,
			.branches = bundle->history ? counts_by_step(report, bundle, &tree->arena)
						    : NULL,
		};

		call_tree_add(tree, &trace);
	}
}

static bool counts_in(struct report_builder *builder, const struct row_class *class, uint32_t place,
		      const struct report_entry *wanted)
{
	if (place == PLACE_FILTERED)
		return false;

	const struct report_entry *entry = entry_at(builder, class->context, place);

	while (entry && entry != wanted)
		entry = entry->above;
	return entry;
}

static bool counts_among_children(struct report_builder *builder, const struct row_class *class,
				  const struct report_entry *entry)
{
	for (uint32_t i = 0; i < class->path->length; i++) {
		if (counts_in(builder, class, class->path->steps[i]->group, entry))
			return true;
	}
	return false;
}

void report_for_each_row(const struct report *report, const struct report_entry *entry,
			 void (*visit)(void *context, const struct profile_row *row, bool is_self),
			 void *context)
{
	struct report_builder *builder = report->builder;

	vector_for_each(row, &report->profile->rows) {
		struct row_class class;

		if (!classify_row(&builder->classifier, *row, &class) || !class.context)
			continue;
		if (counts_in(builder, &class, class.place, entry))
			visit(context, *row, true);
		else if (report->layout->children && counts_among_children(builder, &class, entry))
			visit(context, *row, false);
	}
}
