#include "util/diff/stack-diff.h"

void stack_diff_deinit(struct stack_diff *diff)
{
	vector_deinit(&diff->pairs);
	table_deinit(&diff->by_steps);
	common_functions_deinit(&diff->common);
	function_path_deinit(&diff->path);
	arena_deinit(&diff->arena);
}

static bool has_steps(const void *item, const void *wanted)
{
	const struct stack_pair *pair = item;
	const struct function_path *path = wanted;

	return pair->depth == path->steps.count &&
	       !memcmp(pair->steps, path->steps.items, pair->depth * sizeof(void *));
}

static struct stack_pair *pair_of_path(struct stack_diff *diff)
{
	const struct function_path *path = &diff->path;
	const size_t size = path->steps.count * sizeof(void *);
	const uint64_t hash = hash_bytes(path->steps.items, size);
	struct stack_pair *pair = table_find(&diff->by_steps, hash, has_steps, path);

	if (!pair) {
		pair = arena_alloc(&diff->arena, sizeof(*pair) + size);
		pair->depth = path->steps.count;
		memcpy(pair->steps, path->steps.items, size);
		table_add(&diff->by_steps, hash, pair);
		vector_push(&diff->pairs, pair);
	}
	return pair;
}

void stack_diff_add(struct stack_diff *diff, enum side side, const struct profile *profile,
		    const struct profile_row *row, const char *last, uint64_t weight)
{
	struct functions *functions = &diff->common.functions;
	struct function_path *path = &diff->path;

	if (!weight)
		return;
	path->steps.count = 0;
	vector_push(&path->steps, functions_of_label(functions, row->comm->text));
	stack_calls(row->stack, stacks_options(profile->stacks)->inlines, &path->calls);
	for (size_t i = path->calls.list.count; i--;)
		vector_push(&path->steps,
			    common_function_of(&diff->common, &path->calls.list.items[i]));
	if (last)
		vector_push(&path->steps, functions_of_label(functions, last));
	pair_of_path(diff)->weights[side] += weight;
}

/* The side's busiest thread name, unless the other side has it too. */
static const struct function *own_program(const struct stack_diff *diff, enum side side)
{
	const size_t count = diff->common.functions.list.count;
	AUTO_FREE uint64_t(*weights)[SIDES] = xcalloc(count + 1, sizeof(*weights));
	const struct function *busiest = NULL;

	vector_for_each(slot, &diff->pairs) {
		const struct function *name = (*slot)->steps[0];

		weights[name->index][BEFORE] += (*slot)->weights[BEFORE];
		weights[name->index][AFTER] += (*slot)->weights[AFTER];
		if (weights[name->index][side] > (busiest ? weights[busiest->index][side] : 0))
			busiest = name;
	}
	return busiest && !weights[busiest->index][other_side(side)] ? busiest : NULL;
}

static const struct function *unnamed_code_of(struct stack_diff *diff,
					      const struct function *program)
{
	AUTO_FREE char *name = xasprintf("[%s]", program->name);

	return functions_of_name(&diff->common.functions, name, FUNCTION_USER);
}

void stack_diff_pair_programs(struct stack_diff *diff, struct notes *notes)
{
	const struct function *old = own_program(diff, BEFORE), *new = own_program(diff, AFTER);

	if (!old || !new)
		return;

	const struct function *old_code = unnamed_code_of(diff, old);
	const struct function *new_code = unnamed_code_of(diff, new);

	for (size_t i = 0, count = diff->pairs.count; i < count; i++) {
		struct stack_pair *pair = diff->pairs.items[i];

		if (pair->steps[0] != old)
			continue;
		diff->path.steps.count = 0;
		vector_push(&diff->path.steps, new);
		for (size_t at = 1; at < pair->depth; at++)
			vector_push(&diff->path.steps,
				    pair->steps[at] == old_code ? new_code : pair->steps[at]);
		pair_of_path(diff)->weights[BEFORE] += pair->weights[BEFORE];
		pair->weights[BEFORE] = 0;
	}
	notes_add(notes, NOTE_WARNING, "the base's '%s' is taken to be the same program as '%s'",
		  old->name, new->name);
}
