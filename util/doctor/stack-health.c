#include "util/doctor/stack-health.h"

#include "util/base/text.h"

#include <sys/mman.h>

static bool is_code(const struct frame *frame)
{
	return frame->map && (frame->map->protection & PROT_EXEC);
}

/* A C library without frame pointers ends every chain in these, and nothing of use is lost. */
static bool is_outermost_function(const struct frame *frame)
{
	static const char *const names[] = {
		"main",
		"_start",
		"__libc_start_main",
		"__libc_start_call_main",
		"start_thread",
		"__clone",
		"__clone3",
		"clone",
		"clone3",
		"_dl_start",
		"_dl_start_user",
		"runtime.goexit",
		"runtime.goexit.abi0",
	};
	const struct symbol *symbol = frame_symbol(frame);

	for (size_t i = 0; symbol && i < ARRAY_SIZE(names); i++) {
		if (text_equal(symbol->linkage_name, names[i]))
			return true;
	}
	return false;
}

/* Code that uses the frame pointer for something else leads the kernel nowhere, or into data. */
static struct stack_verdict judge_frame_pointers(const struct stack *stack)
{
	size_t first = 0;

	while (first < stack->depth && stack->frames[first]->mode != MODE_USER)
		first++;

	size_t end = MIN(first + 1, stack->depth);

	while (end < stack->depth && is_code(stack->frames[end]))
		end++;

	struct stack_verdict verdict = { HEALTH_COMPLETE, NULL, end };

	if (first == stack->depth || (end == stack->depth && end - first > 1))
		return verdict;
	/* Inside the exec that starts a recording, the caller is the recorder's own, unmapped code.
	 */
	if (first && !stack->frames[first]->map)
		return (struct stack_verdict){ HEALTH_NO_USER_STACK, NULL, first };
	for (size_t i = end; i-- > first;) {
		if (is_outermost_function(stack->frames[i]))
			return verdict;
	}
	verdict.health = HEALTH_NO_FRAME_POINTER;
	verdict.culprit = stack->frames[end - 1]->dso;
	return verdict;
}

struct stack_verdict stack_judge(const struct stack *stack, const struct event *event)
{
	static const enum stack_health of_end[STACK_END_COUNT] = {
		[STACK_END_AS_RECORDED] = HEALTH_COMPLETE,
		[STACK_END_COMPLETE] = HEALTH_COMPLETE,
		[STACK_END_NO_USER_STACK] = HEALTH_NO_USER_STACK,
		[STACK_END_COPY_TOO_SMALL] = HEALTH_COPY_TOO_SMALL,
		[STACK_END_BINARY_MISSING] = HEALTH_BINARY_MISSING,
		[STACK_END_NO_RULE] = HEALTH_NO_RULE,
		[STACK_END_USER_PART_LOST] = HEALTH_USER_PART_LOST,
		[STACK_END_DEPTH_LIMIT] = HEALTH_DEPTH_LIMIT,
	};
	const bool by_frame_pointers =
		!event_has_lbr_call_stack(event) && !event_samples(event, PERF_SAMPLE_STACK_USER);

	if (stack->end == STACK_END_AS_RECORDED && !stack->depth)
		return (struct stack_verdict){ HEALTH_NO_STACK };
	if (by_frame_pointers && stack->end != STACK_END_USER_PART_LOST) {
		const struct stack_verdict verdict = judge_frame_pointers(stack);

		if (stack->end == STACK_END_AS_RECORDED || verdict.sound_depth < stack->depth)
			return verdict;
	}

	const bool has_culprit =
		stack->end == STACK_END_BINARY_MISSING || stack->end == STACK_END_NO_RULE;

	return (struct stack_verdict){ of_end[stack->end],
				       has_culprit && stack->depth
					       ? stack->frames[stack->depth - 1]->dso
					       : NULL,
				       stack->depth };
}

bool dso_is_unavailable(struct dso *dso)
{
	const enum dso_state state = dso_state(dso);

	return state != DSO_NAMED && state != DSO_STRIPPED;
}

size_t stack_depth_to_main(const struct stack *stack, size_t depth)
{
	for (size_t i = depth; i-- > 0;) {
		const struct symbol *symbol = frame_symbol(stack->frames[i]);

		if (symbol && text_equal(symbol->linkage_name, "main"))
			return i;
	}
	return depth;
}

bool stack_is_affected(const struct stack *stack, const struct stack_verdict *verdict)
{
	if (stack_health_is_cut(verdict->health) || frame_lacks_name(stack->leaf))
		return true;
	for (size_t i = 0; i < verdict->sound_depth; i++) {
		const struct frame *frame = stack->frames[i];

		if (frame->dso && !frame_symbol(frame) && dso_is_unavailable(frame->dso))
			return i < stack_depth_to_main(stack, verdict->sound_depth);
	}
	return false;
}
