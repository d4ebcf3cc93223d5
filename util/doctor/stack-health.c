#include "util/doctor/stack-health.h"

#include "util/base/text.h"
#include "util/callchain/return-address.h"
#include "util/symbol/origin.h"

#include <sys/mman.h>

static bool is_code(const struct frame *frame)
{
	return frame->map && (frame->map->protection & PROT_EXEC);
}

/* A stack that breaks off beyond one of these has lost nothing of use. */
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
		/* Go's threads and goroutines, and its switches to a thread's own stack. */
		"runtime.goexit",
		"runtime.mcall",
		"runtime.morestack",
		"runtime.mstart",
		"runtime.rt0_go",
		"runtime.systemstack",
	};
	const struct symbol *symbol = frame_symbol(frame);

	/* This runs for most frames of every stack, and the first letters settle nearly all. */
	if (!symbol || text_starts_with(symbol->linkage_name, "_Z"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (*symbol->linkage_name != *names[i] ||
		    !text_starts_with(symbol->linkage_name, names[i]))
			continue;

		const char *rest = symbol->linkage_name + strlen(names[i]);

		if (!*rest || text_equal(rest, ".abi0"))
			return true;
	}
	return false;
}

/* How many of the first `depth` frames there are up to the last such function; 0 without one. */
static size_t depth_of_outermost_function(const struct stack *stack, size_t depth)
{
	while (depth && !is_outermost_function(stack->frames[depth - 1]))
		depth--;
	return depth;
}

/* makecontext() and signals start a stack with an address in the C library that no call pushed. */
static bool starts_other_stack(const struct frame *frame)
{
	return frame->is_return_address && dso_starts_threads(frame->dso) &&
	       return_address_is_planted(frame->dso, frame->address);
}

size_t stack_first_user_frame(const struct stack *stack)
{
	size_t first = 0;

	while (first < stack->depth && stack->frames[first]->mode != MODE_USER)
		first++;
	return first;
}

/* Code that uses the frame pointer for something else leads the kernel nowhere, or into data. */
static struct stack_verdict judge_frame_pointers(const struct stack *stack)
{
	const size_t first = stack_first_user_frame(stack);
	size_t end = MIN(first + 1, stack->depth);

	while (end < stack->depth && is_code(stack->frames[end]))
		end++;

	struct stack_verdict verdict = { HEALTH_COMPLETE, NULL, end };

	if (first == stack->depth || (end == stack->depth && end - first > 1))
		return verdict;
	/* In the exec that starts a recording, the caller is the recorder's unmapped code. */
	if (first && !stack->frames[first]->map)
		return (struct stack_verdict){ HEALTH_NO_USER_STACK, NULL, first };
	if (depth_of_outermost_function(stack, end) > first ||
	    starts_other_stack(stack->frames[end - 1]))
		return verdict;
	verdict.health = HEALTH_NO_FRAME_POINTER;
	verdict.culprit = stack->frames[end - 1]->dso;
	return verdict;
}

struct stack_verdict stack_judge(const struct stack *stack, const struct event *event)
{
	static const enum stack_health of_end[STACK_END_COUNT] = {
		[STACK_END_AS_RECORDED] = HEALTH_COMPLETE,
		[STACK_END_COMPLETE] = HEALTH_COMPLETE,
		[STACK_END_FIBER] = HEALTH_COMPLETE,
		[STACK_END_SIGNAL_STACK] = HEALTH_COMPLETE,
		[STACK_END_NO_USER_STACK] = HEALTH_NO_USER_STACK,
		[STACK_END_COPY_TOO_SMALL] = HEALTH_COPY_TOO_SMALL,
		[STACK_END_BINARY_MISSING] = HEALTH_BINARY_MISSING,
		[STACK_END_NO_RULE] = HEALTH_NO_RULE,
		[STACK_END_USER_PART_LOST] = HEALTH_USER_PART_LOST,
		[STACK_END_DEPTH_LIMIT] = HEALTH_DEPTH_LIMIT,
	};

	if (stack->end == STACK_END_AS_RECORDED && !stack->depth)
		return (struct stack_verdict){ HEALTH_NO_STACK };
	if (stack_is_of_frame_pointers(stack, event) && stack->end != STACK_END_USER_PART_LOST) {
		const struct stack_verdict verdict = judge_frame_pointers(stack);

		if (stack->end == STACK_END_AS_RECORDED || verdict.sound_depth < stack->depth)
			return verdict;
	}
	if (stack->end == STACK_END_NO_RULE || stack->end == STACK_END_COPY_TOO_SMALL) {
		const size_t depth = depth_of_outermost_function(stack, stack->depth);

		if (depth > stack_first_user_frame(stack))
			return (struct stack_verdict){ HEALTH_COMPLETE, NULL, depth };
	}

	const bool has_culprit = stack->end == STACK_END_BINARY_MISSING ||
				 stack->end == STACK_END_NO_RULE ||
				 stack->end == STACK_END_COPY_TOO_SMALL;

	return (struct stack_verdict){ of_end[stack->end],
				       has_culprit && stack->depth
					       ? stack->frames[stack->depth - 1]->dso
					       : NULL,
				       stack->depth };
}
