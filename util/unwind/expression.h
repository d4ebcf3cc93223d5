/* DWARF expressions in call-frame rules, as for signal frames and PLT stubs. */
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
