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

static inline bool stack_health_is_cut(enum stack_health health)
{
	return health > HEALTH_COMPLETE;
}

/* False for the address of an event that samples none. */
static inline bool frame_lacks_name(const struct frame *frame)
{
	return (frame->dso || frame->address) && !frame_symbol(frame);
}

/* How many of the first `depth` frames lie inside main(). Nobody misses the names of its callers.
 */
size_t stack_depth_to_main(const struct stack *stack, size_t depth);

/* Whether the stack is cut, or has unnamed frames that the user would miss. */
bool stack_is_affected(const struct stack *stack, const struct stack_verdict *verdict);

/* The whole binary lends no names, where a stripped one at least has its exported functions. */
bool dso_is_unavailable(struct dso *dso);
