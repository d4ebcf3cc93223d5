/* The innermost loop around an access, and how the access moves in it. */
#pragma once

#include "util/code/code.h"

/* The instructions from a backward jump's target to the jump. */
struct code_loop {
	const struct instruction *first, *last;
};

bool loop_around(struct code_point point, struct code_loop *loop);

static inline bool loop_holds(struct code_loop loop, const struct instruction *instruction)
{
	return (uintptr_t)instruction >= (uintptr_t)loop.first &&
	       (uintptr_t)instruction <= (uintptr_t)loop.last;
}

/* Whether it is short and calls nothing, so that its time is all spent between its ends. */
bool loop_is_tight(const struct function_code *function, struct code_loop loop);

/* Whether the access's address advances by even steps in its loop. */
bool access_sweeps(struct code_point access);

/* The size of the elements that the access goes through, by its scale or its loop; 0 if unknown. */
uint64_t access_step(struct code_point access);
