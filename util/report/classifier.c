#include "util/report/classifier.h"

static bool is_hidden(const struct classifier *classifier, const struct call *call)
{
	return classifier->profile->filter->hide_unresolved && !call->symbol;
}

static uint32_t place_of(struct classifier *classifier, const struct call *call)
{
	if (is_hidden(classifier, call))
		return CALL_GROUP_HIDDEN;
	if (!selection_allows_call(classifier->selection, classifier->profile, call))
		return PLACE_FILTERED;
	const bool is_by_function = call->symbol && classifier->places_are_functions;
	struct hist_entry *place =
		is_by_function ? table_get(&classifier->place_of_symbol, (uintptr_t)call->symbol)
			       : NULL;

	if (!place) {
		place = hists_entry_for(&classifier->places, &(struct hist_point){ .call = *call });
		if (is_by_function)
			table_add(&classifier->place_of_symbol, (uintptr_t)call->symbol, place);
	}
	return place->index;
}

/* Without children, callers need no place. */
static uint32_t group_of(void *context, const struct call *call)
{
	struct classifier *classifier = context;

	return classifier->layout->children || is_hidden(classifier, call)
		       ? place_of(classifier, call)
		       : 0;
}

/* A sample counts in the real function, as in perf, and on the innermost line. */
static uint32_t place_of_leaf(struct classifier *classifier, const struct frame *leaf)
{
	uint32_t *known = &classifier->leaf_places[leaf->index];

	if (!*known) {
		const struct call call = frame_real_call(leaf);

		*known = place_of(classifier, &call) + 1;
	}
	return *known - 1;
}

bool classify_row(struct classifier *classifier, const struct profile_row *row,
		  struct row_class *class)
{
	struct hist_point point = { row->metric, row->thread, row->comm, .facts = row->facts,
				    .activity = row->activity };
	const struct profile *profile = classifier->profile;
	const struct stack *stack = selection_stack(classifier->selection, profile, row);

	*class = (struct row_class){ .place = place_of_leaf(classifier, stack->leaf) };
	if (class->place == CALL_GROUP_HIDDEN)
		return false;
	if (profile->options->unit == PROFILE_BRANCHES && profile->filter->hide_unresolved &&
	    !frame_symbol(row->facts->from))
		return false;
	if (!selection_allows_row(classifier->selection, profile, row, stack, &point.parent))
		return true;
	class->context = hists_entry_for(&classifier->contexts, &point);
	if (classifier->paths)
		class->path = call_paths_of(classifier->paths, stack);
	return true;
}

struct hist_point classifier_point(const struct classifier *classifier,
				   const struct hist_entry *context, uint32_t place)
{
	struct hist_point point = context->point;

	point.call = classifier->places.entries.items[place]->point.call;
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
		.leaf_places =
			xcalloc(stacks_frames(profile->stacks)->list.count, sizeof(uint32_t)),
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
	hists_init(&classifier->places, of_calls->list.items, of_calls->list.count, &entry_ops,
		   &classifier->arena);
	if (layout->children || layout->call_graph.style != CALL_GRAPH_NONE)
		classifier->paths = call_paths_create(
			&layout->call_graph, stacks_options(profile->stacks)->inlines,
			&(struct call_grouping){ group_of, classifier });
}

void classifier_deinit(struct classifier *classifier)
{
	call_paths_destroy_cleanup(&classifier->paths);
	hists_deinit(&classifier->contexts);
	hists_deinit(&classifier->places);
	table_deinit(&classifier->place_of_symbol);
	arena_deinit(&classifier->arena);
	vector_deinit(&classifier->context_keys.list);
	vector_deinit(&classifier->place_keys.list);
	free(classifier->leaf_places);
}
