#include "util/sched/wait-stacks.h"

#include "util/sched/names.h"

void wait_stacks_deinit(struct wait_stacks *waits)
{
	vector_deinit(&waits->trimmed);
}

static const struct stack *unknown_stack(struct wait_stacks *waits)
{
	if (!waits->unknown) {
		const struct frame *nowhere =
			frames_intern(stacks_frames(waits->stacks), NULL, MODE_UNKNOWN, 0, false);

		waits->unknown =
			stacks_intern(waits->stacks, nowhere, &nowhere, 0, STACK_END_AS_RECORDED);
	}
	return waits->unknown;
}

const struct stack *wait_stacks_trim(struct wait_stacks *waits, const struct stack *stack)
{
	if (!stack)
		return unknown_stack(waits);

	const struct stack **trimmed = vector_at(&waits->trimmed, stack->index);
	size_t skipped = 0;

	if (*trimmed)
		return *trimmed;
	while (skipped + 1 < stack->depth && is_scheduler_frame(stack->frames[skipped]))
		skipped++;
	*trimmed = !skipped ? stack
			    : stacks_intern(waits->stacks, stack->frames[skipped],
					    stack->frames + skipped, stack->depth - skipped,
					    stack->end);
	return *trimmed;
}
