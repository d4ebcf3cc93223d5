/* What the registers and the stack are known to hold, and how one instruction changes that. */
#pragma once

#include "util/code/code.h"
#include "util/code/value.h"

#define MOST_SPILLS 48

struct spill {
	uint64_t offset; /* from the call frame's address */
	struct value value;
	const struct object_kind *variable; /* whose value it is, or NULL */
};

struct type_state {
	struct value registers[CALL_FRAME_REGISTER];
	struct spill spills[MOST_SPILLS];
	unsigned spill_count;
	uint16_t last_unknown;
};

/* What a variable's place says of a register. */
struct variable_hint {
	uint64_t start, end;
	unsigned dwarf_register;
	struct value pointer; /* what the register is then */
	bool in_memory;
	bool is_value; /* the register is the whole variable, and `pointer` only names that */
	uint64_t piece_start, piece_size; /* in memory: the part of the object that is there */
};

struct variable_hints {
	VECTOR(const struct variable_hint *) list;
};

/* One instruction, with what debug info says there. */
struct type_step {
	struct object_kinds *kinds;
	const struct function_code *function;
	bool has_fixed_addresses; /* so that a number may be a static's address */
	const struct instruction *instruction;
	const struct variable_hints *hints; /* not all of them hold at this instruction */
	const struct local_variable *frame; /* the call frame's address; NULL if unknown */
};

void type_state_init(struct type_state *state);

/* Call at the start of a block of code. */
void type_state_enter(struct type_state *state);

/* Returns whether `state` changed. */
bool type_state_merge(struct object_kinds *kinds, struct dso *dso, struct type_state *state,
		      const struct type_state *other);

/* Takes in what debug info says. Call it before anything else at an instruction. */
void type_state_learn(struct type_state *state, const struct type_step *step);

void type_state_run(struct type_state *state, const struct type_step *step);
