/* The stacks to which a profile gives the time off the CPU. */
#pragma once

#include "util/callchain/stacks.h"

/* It starts with only `stacks` set. */
struct wait_stacks {
	struct stacks *stacks;
	VECTOR(const struct stack *) trimmed; /* by the index of the whole stack */
	const struct stack *unknown;
};

void wait_stacks_deinit(struct wait_stacks *waits);

/*
 * Without the scheduler's frames, so that the function that waited gets the self time. For NULL it
 * gives a stack of one unknown frame.
 */
const struct stack *wait_stacks_trim(struct wait_stacks *waits, const struct stack *stack);
