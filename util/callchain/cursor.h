/* One sample's frames, innermost first, from frame pointers, LBR or DWARF. It is reused. */
#pragma once

#include "util/callchain/frame.h"

/* Why a stack stops where it does. Recordings hold these numbers, so add new ones at the end. */
enum stack_end {
	STACK_END_AS_RECORDED,	  /* the kernel or the LBR gave it, and does not say */
	STACK_END_COMPLETE,	  /* unwound to the thread's first function */
	STACK_END_FIBER,	  /* unwound to a fiber's first function */
	STACK_END_SIGNAL_STACK,	  /* unwound to where a signal switched to its own stack */
	STACK_END_NO_USER_STACK,  /* the kernel found none to copy, as inside an exec or an exit */
	STACK_END_COPY_TOO_SMALL, /* the sampled copy of the stack ran out */
	STACK_END_BINARY_MISSING,
	STACK_END_NO_RULE,
	STACK_END_USER_PART_LOST, /* its deferred user part never came */
	STACK_END_DEPTH_LIMIT,	  /* the kernel's, the LBR's or --max-stack */
	STACK_END_COUNT,
};

/* For a chain that was unwound before it was stored. Any other is as recorded. */
static inline enum stack_end stored_stack_end(const struct sample *sample)
{
	const unsigned end = (sample->misc & MISC_STACK_END_MASK) >> MISC_STACK_END_SHIFT;

	return end && end < STACK_END_COUNT && event_was_unwound(sample->event)
		       ? (enum stack_end)end
		       : STACK_END_AS_RECORDED;
}

struct callchain_node {
	uint64_t address; /* virtual */
	const struct map *map;
	const struct frame *frame; /* which has its symbol */
	bool is_at_call; /* an unwound caller, whose address is one below its return address */

	/* Only in a branch history, where each branch gives its target and then its source. */
	bool is_branch, is_branch_source;
	uint64_t branch_flags; /* BRANCH_* */
	uint32_t loops_removed;
	uint64_t loop_cycles; /* spent in the removed iterations */
};

struct callchain_cursor {
	VECTOR(struct callchain_node) nodes;
	enum stack_end end;
	/* After unwinding: the sampled stack pointer, and the top of what was read or wanted. */
	uint64_t stack_bottom, stack_top;
	uint64_t frame_pointer; /* of the last frame that rules led to; 0 if it is not known */
};
