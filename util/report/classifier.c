#include "util/report/classifier.h"

/* What is known of a frame so far. */
struct frame_class {
	uint32_t place;
	bool has_place;
	enum toggle is_parent, hides_callees;
};

static bool counts_branches(const struct classifier *classifier)
{
	return classifier->layout->options.unit == PROFILE_BRANCHES;
}

static bool allows_call(const struct classifier *classifier, const struct call *call)
{
	const char *wanted = classifier->layout->options.symbol_filter;
	const struct dso *zoomed = classifier->zoom.dso;

	return filter_allows_call(classifier->profile->filter, call) &&
	       (!zoomed || call->frame->dso == zoomed) &&
	       (!wanted || (call->symbol && strstr(symbol_name(call->symbol), wanted)));
}

static bool is_hidden(const struct classifier *classifier, const struct call *call)
{
	return classifier->profile->filter->hide_unresolved && !call->symbol;
}

static uint32_t place_of(struct classifier *classifier, const struct call *call)
{
	if (is_hidden(classifier, call))
		return CALL_GROUP_HIDDEN;
	if (!counts_branches(classifier) && !allows_call(classifier, call))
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
	struct frame_class *known = &classifier->frames[leaf->index];

	if (!known->has_place) {
		const struct call call = frame_real_call(leaf);

		known->place = place_of(classifier, &call);
		known->has_place = true;
	}
	return known->place;
}

/* `known` keeps the answer. */
static bool frame_matches(const struct frame *frame, const regex_t *pattern, enum toggle *known)
{
	if (*known == TOGGLE_UNSET) {
		const struct symbol *symbol = frame_symbol(frame);
		const bool matches = symbol && !regexec(pattern, symbol_name(symbol), 0, NULL, 0);

		*known = matches ? TOGGLE_ON : TOGGLE_OFF;
	}
	return *known == TOGGLE_ON;
}

/* The stack from the outermost function that --ignore-callees matches. */
static const struct stack *without_callees(const struct classifier *classifier,
					   const struct stack *stack)
{
	for (uint32_t i = stack->depth; i-- > 1;) {
		const struct frame *frame = stack->frames[i];

		if (frame_matches(frame, classifier->layout->ignore_callees,
				  &classifier->frames[frame->index].hides_callees))
			return stacks_intern(classifier->profile->stacks, frame, stack->frames + i,
					     stack->depth - i, stack->end);
	}
	return stack;
}

/* As in perf, the first that matches in the call graph's order. */
static const struct symbol *find_parent(const struct classifier *classifier,
					const struct stack *stack)
{
	const bool outermost = classifier->layout->call_graph.order == CALL_ORDER_CALLER;

	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[outermost ? stack->depth - 1 - i : i];

		if (frame_matches(frame, classifier->layout->parent,
				  &classifier->frames[frame->index].is_parent))
			return frame_symbol(frame);
	}
	return NULL;
}

/* Either end will do. */
static bool allows_branch(const struct classifier *classifier, const struct sample_facts *facts)
{
	const struct call from = frame_real_call(facts->from), to = frame_real_call(facts->to);

	return allows_call(classifier, &from) || allows_call(classifier, &to);
}

static bool allows_row(const struct classifier *classifier, const struct hist_point *point)
{
	const struct thread *zoomed = classifier->zoom.thread;

	return filter_allows_task(classifier->profile->filter, point->thread, point->comm) &&
	       (!zoomed || point->thread == zoomed) &&
	       (point->parent || !classifier->layout->options.exclude_other) &&
	       (!counts_branches(classifier) || allows_branch(classifier, point->facts));
}

bool classify_row(struct classifier *classifier, const struct profile_row *row,
		  struct row_class *class)
{
	struct hist_point point = { row->event, row->thread, row->comm, .facts = row->facts };
	const struct stack *stack = classifier->layout->ignore_callees
					    ? without_callees(classifier, row->stack)
					    : row->stack;

	*class = (struct row_class){ .place = place_of_leaf(classifier, stack->leaf) };
	if (class->place == CALL_GROUP_HIDDEN)
		return false;
	if (counts_branches(classifier) && classifier->profile->filter->hide_unresolved &&
	    !frame_symbol(row->facts->from))
		return false;
	if (classifier->layout->parent)
		point.parent = find_parent(classifier, stack);
	if (!allows_row(classifier, &point))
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
	return ((const uint32_t *)key->data)[point->event->index];
}

static struct hist_entry *new_entry(void *arena, const struct hist_point *point)
{
	struct hist_entry *entry = ARENA_NEW(arena, struct hist_entry);

	entry->point = *point;
	return entry;
}

static const struct hist_entry_ops entry_ops = { new_entry };

void classifier_init(struct classifier *classifier, const struct profile *profile,
		     const struct layout *layout, const struct report_zoom *zoom,
		     const uint32_t *table_of_event)
{
	*classifier = (struct classifier){
		.profile = profile,
		.layout = layout,
		.zoom = zoom ? *zoom : (struct report_zoom){ 0 },
		.places_are_functions = true,
		.event_key = { .hash = hash_table_number, .data = table_of_event },
		.frames = xcalloc(stacks_frames(profile->stacks)->list.count,
				  sizeof(struct frame_class)),
	};

	struct sort_keys *of_rows = &classifier->context_keys, *of_calls = &classifier->place_keys;

	vector_push(&of_rows->list, &classifier->event_key);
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
	free(classifier->frames);
}
