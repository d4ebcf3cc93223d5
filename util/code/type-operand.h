/* What an instruction's operands are, given what the registers and the stack hold. */
#pragma once

#include "util/code/type-state.h"

bool hint_holds_here(const struct variable_hint *hint, const struct type_step *step);

/* Also takes the numbers that stand beside the general registers. */
struct value operand_register(const struct type_state *state, unsigned number);

/* base + index * multiplier + the instruction's displacement */
struct value operand_sum(const struct type_step *step, struct value base, struct value index,
			 int64_t multiplier);
struct value operand_address(const struct type_state *state, const struct type_step *step);

/* Where the memory operand points: a VALUE_POINTER, if any object is known to lie there. */
struct value operand_object(const struct type_state *state, const struct type_step *step,
			    bool with_index);

/* The word that is `skipped` bytes after the operand. */
struct value operand_load(const struct type_state *state, const struct type_step *step,
			  unsigned skipped);

/* The variable in one of the registers that the instruction stores, or NULL. */
const struct object_kind *operand_stored_variable(const struct type_step *step, unsigned place);
