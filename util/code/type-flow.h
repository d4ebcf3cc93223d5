/* Follows the types of a function's variables forward through its code, to every memory operand. */
#pragma once

#include "util/code/code.h"
#include "util/code/value.h"

struct typed_operand {
	struct value address;
	struct value unindexed; /* the same without its index register */
};

/* One for each instruction, for the caller to free. NULL if the function has no debug info. */
struct typed_operand *type_flow_run(struct object_kinds *kinds,
				    const struct function_code *function);

/* What a register holds just before one instruction. */
struct value type_flow_register(struct object_kinds *kinds, struct code_point point,
				unsigned number);
