#include "util/callchain/tree-paths.h"

#include "util/base/item-set.h"

/* What the calls of one node have in common. It has no padding, and is hashed. */
struct node_label {
	const struct symbol *symbol;
	const struct dso *dso;
	uint64_t address, file_hash;
	uint32_t line;
	uint32_t number; /* not part of its identity */
};

#define LABEL_IDENTITY_SIZE offsetof(struct node_label, number)

struct call_paths {
	enum call_key key;
	bool caller_first, inlines;
	struct call_grouping grouping;

	struct table labels, paths;
	struct item_set steps;				     /* by label */
	VECTOR(const struct call_path *) of_frame, of_stack; /* by index; NULL until asked for */
	VECTOR(const struct call_step *) scratch;
	struct arena arena;
};

struct call_paths *call_paths_create(const struct call_graph_options *options, bool inlines,
				     const struct call_grouping *grouping)
{
	struct call_paths *paths = NEW(struct call_paths);

	paths->key = options->key;
	paths->caller_first = options->order == CALL_ORDER_CALLER;
	paths->inlines = inlines;
	if (grouping)
		paths->grouping = *grouping;
	return paths;
}

void call_paths_destroy(struct call_paths *paths)
{
	table_deinit(&paths->labels);
	item_set_deinit(&paths->steps);
	table_deinit(&paths->paths);
	vector_deinit(&paths->of_frame);
	vector_deinit(&paths->of_stack);
	vector_deinit(&paths->scratch);
	arena_deinit(&paths->arena);
	free(paths);
}

static struct node_label label_of(enum call_key key, const struct call *call)
{
	struct node_label label = { .symbol = symbol_function(call->symbol) };

	if (!call->symbol || key == CALL_KEY_ADDRESS) {
		label.dso = call->frame->dso;
		label.address = key == CALL_KEY_ADDRESS ? call->frame->address
							: frame_unnamed_start(call->frame);
	} else if (key == CALL_KEY_SRCLINE) {
		const struct source_line line = call_source_line(call);

		label.file_hash = line.file ? hash_text(line.file) : 0;
		label.line = line.line;
	}
	return label;
}

static bool label_matches(const void *item, const void *wanted)
{
	return !memcmp(item, wanted, LABEL_IDENTITY_SIZE);
}

static uint32_t label_number(struct call_paths *paths, const struct call *call)
{
	struct node_label wanted = label_of(paths->key, call);
	const uint64_t hash = hash_bytes(&wanted, LABEL_IDENTITY_SIZE);
	const struct node_label *label = table_find(&paths->labels, hash, label_matches, &wanted);

	if (label)
		return label->number;
	wanted.number = (uint32_t)paths->labels.count;
	table_add(&paths->labels, hash, arena_copy(&paths->arena, &wanted, sizeof(wanted)));
	return wanted.number;
}

/* NULL for a hidden call. */
static const struct call_step *step_of(struct call_paths *paths, const struct call *call)
{
	const struct call_grouping *grouping = &paths->grouping;
	const uint32_t group = grouping->group_of ? grouping->group_of(grouping->context, call) : 0;

	if (group == CALL_GROUP_HIDDEN)
		return NULL;

	const struct call_step wanted = { label_number(paths, call), group, *call };
	void *step;

	item_set_intern(&paths->steps, wanted.label, ITEM_KEY(&wanted, call), &paths->arena, &step);
	return step;
}

static struct call_path *new_path(struct call_paths *paths, size_t length)
{
	return arena_alloc(&paths->arena,
			   sizeof(struct call_path) + length * sizeof(struct call_step *));
}

/* A frame's own calls, as a path that is not interned. */
static const struct call_path *path_of_frame(struct call_paths *paths, const struct frame *frame)
{
	if (*vector_at(&paths->of_frame, frame->index))
		return paths->of_frame.items[frame->index];

	const size_t count = frame_call_count(frame, paths->inlines);
	struct call_path *path = new_path(paths, count);

	for (size_t i = 0; i < count; i++) {
		const struct call call =
			frame_call(frame, paths->inlines, paths->caller_first ? count - 1 - i : i);
		const struct call_step *step = step_of(paths, &call);

		if (step)
			path->steps[path->length++] = step;
	}
	return paths->of_frame.items[frame->index] = path;
}

size_t call_paths_steps_of_frame(struct call_paths *paths, const struct frame *frame)
{
	return path_of_frame(paths, frame)->length;
}

static bool path_matches_scratch(const void *item, const void *wanted)
{
	const struct call_path *path = item;
	const struct call_paths *paths = wanted;

	return path->length == paths->scratch.count &&
	       !memcmp(path->steps, paths->scratch.items,
		       path->length * sizeof(struct call_step *));
}

static const struct call_path *intern_scratch(struct call_paths *paths)
{
	const size_t size = paths->scratch.count * sizeof(struct call_step *);
	const uint64_t hash = hash_bytes(paths->scratch.items, size);
	struct call_path *path = table_find(&paths->paths, hash, path_matches_scratch, paths);

	if (!path) {
		path = new_path(paths, paths->scratch.count);
		path->index = (uint32_t)paths->paths.count;
		path->length = (uint32_t)paths->scratch.count;
		memcpy(path->steps, paths->scratch.items, size);
		table_add(&paths->paths, hash, path);
	}
	return path;
}

const struct call_path *call_paths_of(struct call_paths *paths, const struct stack *stack)
{
	if (*vector_at(&paths->of_stack, stack->index))
		return paths->of_stack.items[stack->index];

	paths->scratch.count = 0;
	vector_reserve(&paths->scratch, stack->depth);
	for (size_t i = 0; i < stack->depth; i++) {
		const struct call_path *calls = path_of_frame(
			paths, stack->frames[paths->caller_first ? stack->depth - 1 - i : i]);

		for (size_t level = 0; level < calls->length; level++)
			vector_push(&paths->scratch, calls->steps[level]);
	}
	return paths->of_stack.items[stack->index] = intern_scratch(paths);
}
