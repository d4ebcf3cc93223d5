#include "util/report/entries.h"

#define ROWS_PER_UPDATE 1024

/* Rows that count in the same entries, in the same way. */
struct bundle {
	struct call_path path; /* empty if none is needed */
	uint32_t row;	       /* the first; the only one, if it has branch counts */
	uint32_t member;
	uint64_t period, samples, latency;
	struct report_entry *own; /* NULL if the sampled address is filtered out */
};

/* A bundle counts in an entry, whose call tree gets the bundle's path from `start` on. */
struct entry_use {
	uint32_t bundle, start;
};

struct pair {
	uint32_t context;
	struct report_entry *entry;
};

struct report_builder {
	struct report *report;
	const uint32_t *table_of_metric;
	struct classifier classifier;

	struct bundle *bundles;
	struct pair *first_pairs; /* by place */
	struct table other_pairs; /* of entries */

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

static struct report_entry *add_pair(struct report_builder *builder, uint32_t context,
				     uint32_t place)
{
	const struct hist_point point = classifier_point(&builder->classifier, context, place);
	struct report_entry *entry = make_entry(builder, &point);
	struct pair *first = &builder->first_pairs[place];

	if (first->entry)
		table_add(&builder->other_pairs, (uint64_t)context << 32 | place, entry);
	else
		*first = (struct pair){ context, entry };
	return entry;
}

static inline struct report_entry *entry_at(struct report_builder *builder, uint32_t context,
					    uint32_t place)
{
	const struct pair *first = &builder->first_pairs[place];
	struct report_entry *entry =
		!first->entry || first->context == context
			? first->entry
			: table_get(&builder->other_pairs, (uint64_t)context << 32 | place);

	return entry ?: add_pair(builder, context, place);
}

static struct memory_sums *memory_of(struct report_builder *builder, struct hist_weight *weight)
{
	if (!weight->memory)
		weight->memory = ARENA_NEW(&builder->arena, struct memory_sums);
	return weight->memory;
}

static uint32_t member_of(const struct report_builder *builder, const struct profile_row *row)
{
	return row->metric->index - table_of(builder, row->metric)->metric->index;
}

static void hash_bundles(const void *context, size_t first, size_t end, uint64_t *keys)
{
	const struct report_builder *builder = context;
	const struct profile *profile = builder->report->profile;
	const bool has_counts = profile->options->unit == PROFILE_BRANCH_HISTORY;

	for (size_t i = first; i < end; i++) {
		const struct row_class *class = &builder->classifier.classes[i];
		const uint32_t identity[] = { class->context, class->place, class->path,
					      has_counts ? (uint32_t)i
							 : profile->rows.items[i]->metric->index };

		keys[i] = row_class_counts(class) ? hash_bytes(identity, sizeof(identity)) : NO_KEY;
	}
}

static void add_to_totals(struct report_builder *builder, const struct profile_row *row,
			  const struct row_class *class)
{
	struct report_table *table = table_of(builder, row->metric);
	const uint32_t member = member_of(builder, row);

	if (builder->report->layout->options.percentage == PERCENTAGE_ABSOLUTE ||
	    (class->context != NO_GROUP && class->place != PLACE_FILTERED)) {
		table->totals[member] += row->period;
		table->latency_totals[member] += profile_row_latency(row);
		table->period += row->period;
		if (row->facts && row->facts->access)
			typing_add(&table->typing, row->facts->access, row->period);
		table->samples += row->samples;
	}
	if (class->context != NO_GROUP && builder->report->layout->sums_memory)
		memory_sums_add(&table->memory, row->facts, row->period, row->samples);
	table->has_samples = true;
	table->has_stacks |= class->has_chain;
}

static struct hist_weight *weight_in(struct report_entry *entry, const struct bundle *bundle)
{
	return bundle->member ? &entry->members[bundle->member - 1] : &entry->hist.weight;
}

static void add_to_bundle(struct report_builder *builder, struct bundle *bundle,
			  const struct profile_row *row, const struct row_class *class)
{
	const uint64_t latency = profile_row_latency(row);

	if (!bundle->samples) {
		const struct call_path *path = classifier_path(&builder->classifier, class);

		*bundle = (struct bundle){ path ? *path : (struct call_path){ 0 }, row->index,
					   member_of(builder, row) };
		if (class->place != PLACE_FILTERED)
			bundle->own = entry_at(builder, class->context, class->place);
	}
	bundle->period += row->period;
	bundle->samples += row->samples;
	bundle->latency += latency;
	for (struct report_entry *entry = bundle->own; entry; entry = entry->above) {
		struct hist_weight *weight = weight_in(entry, bundle);

		weight->period += row->period;
		weight->latency += latency;
		weight->samples += row->samples;
		if (builder->report->layout->sums_memory)
			memory_sums_add(memory_of(builder, weight), row->facts, row->period,
					row->samples);
		weight->kernel_period += class->mode == MODE_KERNEL ? row->period : 0;
		weight->user_period += class->mode == MODE_USER ? row->period : 0;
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
	const struct bundle *bundle = &builder->bundles[use.bundle];

	if (entry->last_bundle == use.bundle + 1)
		return;
	entry->last_bundle = use.bundle + 1;
	weight_in(entry, bundle)->children += bundle->period;
	weight_in(entry, bundle)->children_latency += bundle->latency;

	/* As in perf, a group shows its leader's call graphs. */
	if (builder->report->layout->call_graph.style == CALL_GRAPH_NONE || bundle->member ||
	    !bundle->path.length)
		return;
	entry->longest_chain = MAX(entry->longest_chain, bundle->path.length - use.start);
	add_use(builder, entry, use);
}

static void count_bundle(struct report_builder *builder, uint32_t index)
{
	const struct bundle *bundle = &builder->bundles[index];
	const uint32_t context = builder->classifier.classes[bundle->row].context;

	if (bundle->own)
		count_as_child(builder, bundle->own, (struct entry_use){ index, 0 });
	for (uint32_t i = 0; builder->report->layout->children && i < bundle->path.length; i++) {
		const uint32_t place = bundle->path.steps[i]->group;

		if (place != PLACE_FILTERED)
			count_as_child(builder, entry_at(builder, context, place),
				       (struct entry_use){ index, i });
	}
}

static struct error *add_up(struct report_builder *builder, const struct groups *bundles)
{
	const struct profile *profile = builder->report->profile;
	const struct progress *progress = profile->session->progress;
	const size_t rows = profile->rows.count, steps = rows + bundles->count;

	for (size_t i = 0; i < rows; i++) {
		const struct row_class *class = &builder->classifier.classes[i];

		if (i % ROWS_PER_UPDATE == 0)
			TRY(progress_update(progress, "Adding up", i, steps));
		if (class->place != CALL_GROUP_HIDDEN)
			add_to_totals(builder, profile->rows.items[i], class);
		if (row_class_counts(class))
			add_to_bundle(builder, &builder->bundles[bundles->of_item[i]],
				      profile->rows.items[i], class);
	}
	for (uint32_t i = 0; i < bundles->count; i++) {
		if (i % ROWS_PER_UPDATE == 0)
			TRY(progress_update(progress, "Adding up", rows + i, steps));
		prefetch(builder->bundles[MIN(i + 8, bundles->count - 1)].own);
		count_bundle(builder, i);
	}
	return NULL;
}

struct error *report_add_rows(struct report *report, const uint32_t *table_of_metric)
{
	const struct profile *profile = report->profile;
	struct report_builder *builder = report->builder = NEW(struct report_builder);

	builder->report = report;
	builder->table_of_metric = table_of_metric;
	classifier_init(&builder->classifier, profile, report->layout, &report->selection,
			table_of_metric);
	TRY(classifier_run(&builder->classifier));

	AUTO_GROUPS struct groups bundles =
		groups_find(profile->session->options.jobs,
			    &(struct grouping){ profile->rows.count, hash_bundles, NULL, builder });

	builder->bundles = ARENA_ARRAY(&builder->arena, struct bundle, bundles.count);
	builder->first_pairs =
		ARENA_ARRAY(&builder->arena, struct pair, builder->classifier.places.count);
	return add_up(builder, &bundles);
}

void report_builder_destroy(struct report_builder *builder)
{
	classifier_deinit(&builder->classifier);
	table_deinit(&builder->other_pairs);
	arena_deinit(&builder->arena);
	free(builder);
}

/* The profile counts branches by frame, and a tree by step. */
static const struct branch_counts *counts_by_step(const struct report *report,
						  const struct bundle *bundle, struct arena *arena)
{
	const struct classifier *classifier = &report->builder->classifier;
	const struct profile_row *row = report->profile->rows.items[bundle->row];
	const struct stack *stack = row->stack;
	const struct branch_counts *by_frame = profile_branch_counts(report->profile, row);
	const bool reversed = report->layout->call_graph.order == CALL_ORDER_CALLER;
	struct branch_counts *counts =
		ARENA_ARRAY(arena, struct branch_counts, bundle->path.length);

	for (size_t i = 0, step = 0; i < stack->depth; i++) {
		const size_t at = reversed ? stack->depth - 1 - i : i;
		size_t steps = call_paths_steps_of_frame(&classifier->paths, &classifier->calls,
							 stack->frames[at]);

		for (; steps; steps--)
			counts[step++] = by_frame[at];
	}
	return counts;
}

void report_fill_tree(const struct report *report, const struct report_entry *entry,
		      struct call_tree *tree)
{
	const bool has_counts = report->profile->options->unit == PROFILE_BRANCH_HISTORY;

	if (entry->below) {
		vector_for_each(inner, &entry->below->entries)
			report_fill_tree(report, report_entry_of(*inner), tree);
	}
	vector_for_each(use, &entry->uses) {
		const struct bundle *bundle = &report->builder->bundles[use->bundle];
		const struct call_trace trace = {
			.path = &bundle->path,
			.start = use->start,
			.period = bundle->period,
			.samples = bundle->samples,
			.branches =
				has_counts ? counts_by_step(report, bundle, &tree->arena) : NULL,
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
	const struct call_path *path = classifier_path(&builder->classifier, class);

	for (uint32_t i = 0; i < path->length; i++) {
		if (counts_in(builder, class, path->steps[i]->group, entry))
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
		const struct row_class *class = &builder->classifier.classes[(*row)->index];

		if (!row_class_counts(class))
			continue;
		if (counts_in(builder, class, class->place, entry))
			visit(context, *row, true);
		else if (report->layout->children && counts_among_children(builder, class, entry))
			visit(context, *row, false);
	}
}
