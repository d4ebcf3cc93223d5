#include "util/path/shares.h"

#include "util/base/text.h"
#include "util/sched/names.h"

void path_shares_deinit(struct path_shares *shares)
{
	vector_deinit(&shares->list);
	table_deinit(&shares->by_owner);
	arena_deinit(&shares->arena);
}

static bool has_same_owner(const void *item, const void *wanted)
{
	const struct path_share *a = item, *b = wanted;

	return a->life == b->life && (a->name == b->name || text_equal(a->name, b->name));
}

void path_shares_add(struct path_shares *shares, const char *name, const struct life *life,
		     const struct path_piece *piece)
{
	const struct path_share wanted = { name, life, .longest = piece };
	const uint64_t hash = hash_text(name) ^ (uintptr_t)life, length = piece->end - piece->start;
	struct path_share *share = table_find(&shares->by_owner, hash, has_same_owner, &wanted);

	if (!share) {
		share = arena_copy(&shares->arena, &wanted, sizeof(wanted));
		table_add(&shares->by_owner, hash, share);
		vector_push(&shares->list, share);
	}
	share->time += length;
	if (length > share->longest->end - share->longest->start)
		share->longest = piece;
}

static int compare_shares(const void *left, const void *right)
{
	const struct path_share *a = *(const struct path_share *const *)left;
	const struct path_share *b = *(const struct path_share *const *)right;

	return COMPARE(b->time, a->time) ?: COMPARE(a->longest->start, b->longest->start);
}

void path_shares_sort(struct path_shares *shares)
{
	vector_sort(&shares->list, compare_shares);
}

static const char *find_main_function(const struct stack *stack)
{
	const char *in_library = "";

	for (uint32_t i = 0; i < MAX(stack->depth, 1); i++) {
		const struct call call =
			frame_real_call(stack->depth ? stack->frames[i] : stack->leaf);

		if (call.frame->mode == MODE_KERNEL)
			continue;
		if (!call_is_runtime(&call))
			return call.symbol ? symbol_name(call.symbol) : in_library;
		if (call.symbol && !*in_library)
			in_library = symbol_name(call.symbol);
	}
	return in_library;
}

const char *main_function_of(struct main_functions *functions, const struct stack *stack)
{
	if (!stack)
		return NULL;

	const char **name = vector_at(&functions->by_stack, stack->index);

	if (!*name)
		*name = find_main_function(stack);
	return **name ? *name : NULL;
}
