#include "util/report/classifier.h"

#include "util/base/parallel.h"

#define RECENT_ROW_BITS 8
#define ROWS_PER_UPDATE 4096

/* What lasts only while the rows are classified. */
struct classifying {
	struct classifier *classifier;
	const struct stack **stack_of_row; /* selection_stack()'s */
	const struct stack **chains;	   /* by index: those that need a path */
};

static bool needs_paths(const struct layout *layout)
{
	return layout->children || layout->call_graph.style != CALL_GRAPH_NONE;
}

static uint32_t context_of(struct classifier *classifier, const struct profile_row *row,
			   const struct stack *stack)
{
	struct hist_point point = { row->metric, row->thread, row->comm, .facts = row->facts,
				    .activity = row->activity };

	if (!selection_allows_row(classifier->selection, classifier->profile, row, stack,
				  &point.parent))
		return NO_GROUP;
	return hists_entry_for(&classifier->contexts, &point)->index;
}

static bool differ_only_in_stack(const struct profile_row *a, const struct profile_row *b)
{
	return a->comm == b->comm && a->thread == b->thread && a->metric == b->metric &&
	       a->facts == b->facts && a->activity == b->activity;
}

/* On one thread: patterns remember their answers, and payloads their texts. */
static struct error *find_contexts(const struct classifying *work)
{
	struct classifier *classifier = work->classifier;
	const struct profile *profile = classifier->profile;
	const struct profile_row *recent[1 << RECENT_ROW_BITS] = { NULL };

	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct profile_row *row = profile->rows.items[i];
		const struct profile_row **earlier =
			&recent[hash_to_place((uintptr_t)row->comm, RECENT_ROW_BITS)];
		uint32_t *context = &classifier->classes[i].context;

		if (i % ROWS_PER_UPDATE == 0)
			TRY(progress_update(profile->session->progress, "Sorting", i,
					    profile->rows.count));
		work->stack_of_row[i] = selection_stack(classifier->selection, profile, row);
		if (*earlier && !classifier->selection->parent &&
		    differ_only_in_stack(*earlier, row))
			*context = classifier->classes[(*earlier)->index].context;
		else
			*context = context_of(classifier, row, work->stack_of_row[i]);
		*earlier = row;
	}
	return NULL;
}

/* Leaves the indexes of each row's leaf and stack where its place and path will be. */
static void choose_calls(void *context, size_t first, size_t end)
{
	const struct classifying *work = context;
	struct classifier *classifier = work->classifier;

	for (size_t i = first; i < end; i++) {
		const struct stack *stack = work->stack_of_row[i];
		const struct stack *own = classifier->profile->rows.items[i]->stack;
		struct row_class *class = &classifier->classes[i];

		prefetch(work->stack_of_row[MIN(i + 12, end - 1)]);
		stack_prefetch_frames(work->stack_of_row[MIN(i + 4, end - 1)]);
		call_index_use(&classifier->calls, stack->leaf, USED_AS_LEAF);
		*class = (struct row_class){ class->context, stack->leaf->index, NO_GROUP,
					     own->leaf->mode, own->depth > 0 };
		if (class->context == NO_GROUP || !work->chains)
			continue;
		class->path = stack->index;
		if (!__atomic_exchange_n(&work->chains[stack->index], stack, __ATOMIC_RELAXED))
			call_index_use_chain(&classifier->calls, stack);
	}
}

static bool is_hidden(const struct classifier *classifier, const struct call *call)
{
	return classifier->profile->filter->hide_unresolved && !call->symbol;
}

/* Without children, callers need no place. */
static bool needs_place(const struct classifier *classifier, size_t call)
{
	return classifier->layout->children || call_index_is_leaf(&classifier->calls, call);
}

static void hash_places(const void *context, size_t first, size_t end, uint64_t *keys)
{
	const struct classifier *classifier = context;
	struct hist_point point = { 0 };

	for (size_t i = first; i < end; i++) {
		point.call = call_index_in_turn(&classifier->calls, i);
		keys[i] = NO_KEY;
		if (!needs_place(classifier, i) || is_hidden(classifier, &point.call) ||
		    !selection_allows_call(classifier->selection, classifier->profile, &point.call))
			continue;
		keys[i] = 1;
		vector_for_each(key, &classifier->place_keys.list)
			keys[i] = hash_pair(keys[i], (*key)->hash(*key, &point));
	}
}

static bool share_place(const void *context, size_t first, size_t second)
{
	const struct classifier *classifier = context;
	const struct hist_point a = { .call = call_index_at(&classifier->calls, first) };
	const struct hist_point b = { .call = call_index_at(&classifier->calls, second) };

	if (a.call.symbol && a.call.symbol == b.call.symbol && classifier->places_are_functions)
		return true;
	vector_for_each(key, &classifier->place_keys.list) {
		if (sort_key_compare(*key, &a, &b))
			return false;
	}
	return true;
}

static void find_places(struct classifier *classifier, unsigned jobs)
{
	classifier->places =
		groups_find(jobs, &(struct grouping){ classifier->calls.count, hash_places,
						      share_place, classifier });
	for (size_t i = 0; i < classifier->calls.count; i++) {
		uint32_t *place = &classifier->places.of_item[i];

		if (*place != NO_GROUP)
			continue;

		const struct call call = classifier->profile->filter->hide_unresolved
						 ? call_index_at(&classifier->calls, i)
						 : (struct call){ 0 };

		*place = is_hidden(classifier, &call) ? CALL_GROUP_HIDDEN : PLACE_FILTERED;
	}
}

static void find_paths(const struct classifying *work, unsigned jobs)
{
	struct classifier *classifier = work->classifier;
	const size_t count = classifier->calls.count;
	const uint32_t *places = classifier->places.of_item;
	AUTO_FREE uint32_t *hidden = NULL;

	if (!classifier->layout->children) {
		hidden = xcalloc(count, sizeof(*hidden));
		for (size_t i = 0; i < count; i++)
			hidden[i] = places[i] == CALL_GROUP_HIDDEN ? CALL_GROUP_HIDDEN : 0;
	}
	call_paths_find(&classifier->paths,
			&(struct path_request){ &classifier->layout->call_graph, work->chains,
						stacks_count(classifier->profile->stacks),
						&classifier->calls, hidden ?: places, jobs },
			&classifier->arena);
}

static bool hides_branch(const struct profile *profile, const struct profile_row *row)
{
	return profile->options->unit == PROFILE_BRANCHES && profile->filter->hide_unresolved &&
	       !frame_symbol(row->facts->from);
}

static void complete_classes(void *context, size_t first, size_t end)
{
	const struct classifier *classifier = context;
	const struct profile *profile = classifier->profile;

	for (size_t i = first; i < end; i++) {
		struct row_class *class = &classifier->classes[i];

		/* A sample counts in the real function, as in perf, and on the innermost line. */
		class->place = classifier->places
				       .of_item[call_index_leaf(&classifier->calls, class->place)];
		if (hides_branch(profile, profile->rows.items[i]))
			class->place = CALL_GROUP_HIDDEN;
		if (class->path != NO_GROUP)
			class->path = classifier->paths.of_stack.of_item[class->path];
	}
}

struct error *classifier_run(struct classifier *classifier)
{
	const struct profile *profile = classifier->profile;
	const struct progress *progress = profile->session->progress;
	const unsigned jobs = profile->session->options.jobs;
	const size_t rows = profile->rows.count;
	const bool inlines = needs_paths(classifier->layout) && profile_shows_inlines(profile);
	AUTO_FREE const struct stack **stack_of_row = xreallocarray(NULL, rows, sizeof(void *));
	AUTO_FREE const struct stack **chains = NULL;
	struct classifying work = { classifier, stack_of_row };

	classifier->classes = xmalloc_dense(rows * sizeof(*classifier->classes));
	TRY(find_contexts(&work));
	if (needs_paths(classifier->layout))
		work.chains = chains =
			xcalloc_dense(stacks_count(profile->stacks) * sizeof(void *));
	call_index_init(&classifier->calls, stacks_frames(profile->stacks), inlines);
	parallel_for_ranges(jobs, rows, choose_calls, &work);
	call_index_number(&classifier->calls, jobs);
	TRY(progress_update(progress, "Sorting", rows, rows));
	find_places(classifier, jobs);
	TRY(progress_update(progress, "Sorting", rows, rows));
	if (chains)
		find_paths(&work, jobs);
	TRY(progress_update(progress, "Sorting", rows, rows));
	parallel_for_ranges(jobs, rows, complete_classes, classifier);
	return NULL;
}

struct hist_point classifier_point(const struct classifier *classifier, uint32_t context,
				   uint32_t place)
{
	struct hist_point point = classifier->contexts.entries.items[context]->point;

	point.call = call_index_in_turn(&classifier->calls, classifier->places.firsts[place]);
	return point;
}

static uint64_t hash_table_number(const struct sort_key *key, const struct hist_point *point)
{
	return ((const uint32_t *)key->data)[point->metric->index];
}

static struct hist_entry *new_entry(void *arena, const struct hist_point *point)
{
	struct hist_entry *entry = ARENA_NEW(arena, struct hist_entry);

	entry->point = *point;
	return entry;
}

static const struct hist_entry_ops entry_ops = { new_entry };

void classifier_init(struct classifier *classifier, const struct profile *profile,
		     const struct layout *layout, const struct selection *selection,
		     const uint32_t *table_of_metric)
{
	*classifier = (struct classifier){
		.profile = profile,
		.layout = layout,
		.selection = selection,
		.places_are_functions = true,
		.metric_key = { .hash = hash_table_number, .data = table_of_metric },
	};

	struct sort_keys *of_rows = &classifier->context_keys, *of_calls = &classifier->place_keys;

	vector_push(&of_rows->list, &classifier->metric_key);
	vector_for_each(column, &layout->order.list) {
		if (column->key) {
			struct sort_keys *keys =
				column->key->subject == SUBJECT_CALL ? of_calls : of_rows;

			vector_push(&keys->list, column->key);
			classifier->places_are_functions &=
				keys == of_rows || column->key->is_of_function;
		}
	}
	hists_init(&classifier->contexts, of_rows->list.items, of_rows->list.count, &entry_ops,
		   &classifier->arena);
}

void classifier_deinit(struct classifier *classifier)
{
	free(classifier->classes);
	hists_deinit(&classifier->contexts);
	call_index_deinit(&classifier->calls);
	groups_deinit(&classifier->places);
	call_paths_deinit(&classifier->paths);
	arena_deinit(&classifier->arena);
	vector_deinit(&classifier->context_keys.list);
	vector_deinit(&classifier->place_keys.list);
}
