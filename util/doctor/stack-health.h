/* What is wrong with one stack, if anything. */
#pragma once

#include "util/callchain/stacks.h"

enum stack_health {
	HEALTH_NO_STACK,
	HEALTH_NO_USER_STACK,
	HEALTH_COMPLETE, /* for a recorded chain: nothing shows otherwise */
	HEALTH_COPY_TOO_SMALL,
	HEALTH_BINARY_MISSING,
	HEALTH_NO_RULE,
	HEALTH_NO_FRAME_POINTER,
	HEALTH_USER_PART_LOST,
	HEALTH_DEPTH_LIMIT,
	HEALTH_COUNT,
};

struct stack_verdict {
	enum stack_health health;
	struct dso *culprit; /* where the stack broke off; may be NULL */
	size_t sound_depth;  /* the frames after these are not code, and so not frames */
};

struct stack_verdict stack_judge(const struct stack *stack, const struct event *event);

/* Its user part, if it has one, was walked by the kernel. */
static inline bool stack_is_of_frame_pointers(const struct stack *stack, const struct event *event)
{
	if (event_was_unwound(event) && stack->end != STACK_END_AS_RECORDED)
		return false;
	return !event_has_lbr_call_stack(event) && !event_samples(event, PERF_SAMPLE_STACK_USER);
}

/* The place of the innermost user frame, or the stack's depth if it has none. */
size_t stack_first_user_frame(const struct stack *stack);

static inline bool stack_health_is_cut(enum stack_health health)
{
	return health > HEALTH_COMPLETE;
}
