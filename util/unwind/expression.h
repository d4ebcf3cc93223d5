/* The DWARF expressions of call-frame rules, as signal frames, PLT stubs and realigned stacks use.
 */
#pragma once

#include "util/unwind/state.h"

#include <elfutils/libdw.h>

struct unwind_expression {
	const Dwarf_Op *ops;
	size_t count;
};

/* The value on top of the stack at the end. False for an unknown operation or input. */
bool unwind_evaluate(const struct unwind_expression *expression, struct unwind_state *state,
		     uint64_t cfa, uint64_t *result);
