#include "util/callchain/tree-paths.h"

#include "util/base/parallel.h"

struct path_maker {
	const struct path_request *request;
	struct call_paths *paths;
	struct call_step *steps;
	uint32_t *lengths; /* by stack */
};

/* Equal for the calls of one node. */
static uint64_t hash_label(enum call_key key, const struct call *call)
{
	const uint64_t function = (uintptr_t)symbol_function(call->symbol);
	const uint64_t in_binary = hash_pair(function, (uintptr_t)call->frame->dso);

	/* A function can be inlined into itself, and then has a line at each level. */
	if (key == CALL_KEY_ADDRESS)
		return hash_pair(hash_pair(in_binary, call->frame->address), call->level);
	if (!call->symbol)
		return hash_pair(in_binary, frame_unnamed_start(call->frame));
	if (key != CALL_KEY_SRCLINE)
		return function;

	const struct source_line line = call_source_line(call);

	return hash_pair(hash_pair(function, line.file ? hash_text(line.file) : 0), line.line);
}

static uint32_t group_of(const struct path_request *request, size_t call)
{
	return request->groups ? request->groups[call] : 0;
}

static void hash_steps(const void *context, size_t first, size_t end, uint64_t *keys)
{
	const struct path_request *request = context;

	for (size_t i = first; i < end; i++) {
		keys[i] = NO_KEY;
		if (!call_index_is_in_chain(request->calls, i) ||
		    group_of(request, i) == CALL_GROUP_HIDDEN)
			continue;

		const struct call call = call_index_in_turn(request->calls, i);

		keys[i] = hash_pair(hash_label(request->options->key, &call), group_of(request, i));
	}
}

/* Also fills in the steps, but for their labels. */
static void hash_labels(const void *context, size_t first, size_t end, uint64_t *keys)
{
	const struct path_maker *maker = context;
	const struct path_request *request = maker->request;

	for (size_t i = first; i < end; i++) {
		const uint32_t call = maker->paths->of_call.firsts[i];
		struct call_step *step = &maker->steps[i];

		*step = (struct call_step){ .group = group_of(request, call),
					    .call = call_index_in_turn(request->calls, call) };
		keys[i] = hash_label(request->options->key, &step->call);
	}
}

static void make_steps(struct path_maker *maker, struct arena *arena)
{
	const struct path_request *request = maker->request;

	maker->paths->of_call =
		groups_find(request->jobs,
			    &(struct grouping){ request->calls->count, hash_steps, NULL, request });

	const size_t count = maker->paths->of_call.count;

	maker->steps = ARENA_ARRAY(arena, struct call_step, count);

	AUTO_GROUPS struct groups labels =
		groups_find(request->jobs, &(struct grouping){ count, hash_labels, NULL, maker });

	for (size_t i = 0; i < count; i++)
		maker->steps[i].label = labels.of_item[i];
}

struct step_numbers {
	VECTOR(uint32_t) list;
};

/* Replaces the list with a stack's steps, innermost first. */
static inline void list_steps(const struct path_maker *maker, const struct stack *stack,
			      struct step_numbers *steps)
{
	const struct call_index *calls = maker->request->calls;
	const uint32_t *step_of = maker->paths->of_call.of_item;

	steps->list.count = 0;
	vector_reserve(&steps->list, stack->depth);
	for (size_t i = 0; i < stack->depth; i++) {
		const uint32_t frame = stack->frames[i]->index;
		const uint32_t end = call_index_chain_end(calls, frame);

		for (uint32_t call = calls->starts[frame]; call < end; call++) {
			if (step_of[call] != NO_GROUP)
				vector_push(&steps->list, step_of[call]);
		}
	}
}

static void hash_paths(const void *context, size_t first, size_t end, uint64_t *keys)
{
	const struct path_maker *maker = context;
	const struct stack *const *stacks = maker->request->stacks;
	AUTO_VECTOR struct step_numbers steps = { 0 };

	for (size_t i = first; i < end; i++) {
		keys[i] = NO_KEY;
		prefetch(stacks[MIN(i + 12, end - 1)]);
		stack_prefetch_frames(stacks[MIN(i + 4, end - 1)]);
		if (!stacks[i])
			continue;
		list_steps(maker, stacks[i], &steps);
		keys[i] = hash_bytes(steps.list.items, steps.list.count * sizeof(uint32_t));
		maker->lengths[i] = (uint32_t)steps.list.count;
	}
}

static void fill_paths(void *context, size_t first, size_t end)
{
	const struct path_maker *maker = context;
	const struct stack *const *stacks = maker->request->stacks;
	const uint32_t *firsts = maker->paths->of_stack.firsts;
	const bool caller_first = maker->request->options->order == CALL_ORDER_CALLER;
	AUTO_VECTOR struct step_numbers steps = { 0 };

	for (size_t i = first; i < end; i++) {
		const struct call_path *path = &maker->paths->list[i];

		prefetch(stacks[firsts[MIN(i + 12, end - 1)]]);
		stack_prefetch_frames(stacks[firsts[MIN(i + 4, end - 1)]]);
		list_steps(maker, stacks[firsts[i]], &steps);
		for (size_t at = 0; at < steps.list.count; at++)
			path->steps[caller_first ? path->length - 1 - at : at] =
				&maker->steps[steps.list.items[at]];
	}
}

void call_paths_find(struct call_paths *paths, const struct path_request *request,
		     struct arena *arena)
{
	AUTO_FREE uint32_t *lengths = xreallocarray(NULL, request->count, sizeof(*lengths));
	struct path_maker maker = { request, paths, .lengths = lengths };
	const struct groups *groups = &paths->of_stack;

	make_steps(&maker, arena);
	paths->of_stack = groups_find(
		request->jobs, &(struct grouping){ request->count, hash_paths, NULL, &maker });
	paths->list = ARENA_ARRAY(arena, struct call_path, groups->count);
	for (size_t i = 0; i < groups->count; i++) {
		const uint32_t length = lengths[groups->firsts[i]];

		paths->list[i] =
			(struct call_path){ ARENA_ARRAY(arena, const struct call_step *, length),
					    length };
	}
	parallel_for_ranges(request->jobs, groups->count, fill_paths, &maker);
}

void call_paths_deinit(struct call_paths *paths)
{
	groups_deinit(&paths->of_stack);
	groups_deinit(&paths->of_call);
}

size_t call_paths_steps_of_frame(const struct call_paths *paths, const struct call_index *calls,
				 const struct frame *frame)
{
	const uint32_t end = call_index_chain_end(calls, frame->index);
	size_t count = 0;

	for (uint32_t call = calls->starts[frame->index]; call < end; call++)
		count += paths->of_call.of_item[call] != NO_GROUP;
	return count;
}
