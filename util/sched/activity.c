#include "util/sched/activity.h"

struct function_tally {
	struct table by_symbol;
	VECTOR(struct active_function *) list;
	struct arena arena;
};

static const struct symbol *user_symbol(const struct frame *frame)
{
	return frame->mode == MODE_KERNEL ? NULL : frame_symbol(frame);
}

static struct active_function *function_of(struct function_tally *tally,
					   const struct symbol *symbol)
{
	struct active_function *function = table_get(&tally->by_symbol, (uintptr_t)symbol);

	if (!function) {
		function = ARENA_NEW(&tally->arena, struct active_function);
		function->symbol = symbol;
		table_add(&tally->by_symbol, (uintptr_t)symbol, function);
		vector_push(&tally->list, function);
	}
	return function;
}

/* `number` counts from 1. A kernel thread's sample goes to its own function. */
static void add_sample(struct function_tally *tally, const struct stack *stack, size_t number)
{
	struct active_function *own = NULL;

	for (size_t i = 0; i < stack->depth; i++) {
		const struct symbol *symbol = user_symbol(stack->frames[i]);
		struct active_function *function = symbol ? function_of(tally, symbol) : NULL;

		if (!function || function->last_sample == number)
			continue;
		function->samples_within++;
		function->last_sample = number;
		own = own ?: function;
	}
	if (!own && frame_symbol(stack->leaf))
		own = function_of(tally, frame_symbol(stack->leaf));
	if (own && !own->samples++)
		own->stack = stack;
}

static int compare_functions(const void *left, const void *right)
{
	const struct active_function *a = *(struct active_function *const *)left;
	const struct active_function *b = *(struct active_function *const *)right;

	return COMPARE(b->samples, a->samples)
		       ?: strcmp(symbol_name(a->symbol), symbol_name(b->symbol));
}

static void find_caller(struct active_functions *activity, struct function_tally *tally)
{
	const struct stack *stack = activity->functions[0].stack;

	if (activity->functions[0].samples * 2 > activity->samples)
		return;
	for (size_t i = 0; i < stack->depth && !activity->caller.symbol; i++) {
		const struct symbol *symbol = user_symbol(stack->frames[i]);

		if (symbol &&
		    function_of(tally, symbol)->samples_within * 3 >= activity->samples * 2)
			activity->caller = *function_of(tally, symbol);
	}
}

static size_t samples_until(const struct task_history *history, uint64_t time)
{
	const struct run_sample *last = vector_floor(&history->samples, time, time);

	return last ? (size_t)(last - history->samples.items) + 1 : 0;
}

struct active_functions activity_find(const struct task_history *history, uint64_t from,
				      uint64_t to, size_t most)
{
	const size_t first = samples_until(history, from),
		     end = samples_until(history, MAX(from, to));
	struct function_tally tally = { 0 };
	struct active_functions activity = { 0 };

	for (size_t i = first; i < end; i += (end - first) / most + 1)
		add_sample(&tally, history->samples.items[i].stack, ++activity.samples);
	vector_sort(&tally.list, compare_functions);
	vector_for_each(function, &tally.list) {
		if (activity.count < MOST_ACTIVE_FUNCTIONS && (*function)->samples)
			activity.functions[activity.count++] = **function;
	}
	if (activity.count)
		find_caller(&activity, &tally);
	table_deinit(&tally.by_symbol);
	vector_deinit(&tally.list);
	arena_deinit(&tally.arena);
	return activity;
}
