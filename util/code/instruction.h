/* A decoded instruction: its control flow, registers and memory operand, on any architecture. */
#pragma once

#include "util/code/control.h"

/* General registers have their DWARF numbers. These stand beside them. */
enum {
	REGISTER_NONE = 61,
	REGISTER_LOAD_BIAS, /* makes a displacement that is an ELF address a virtual one */
	REGISTER_UNSAMPLED, /* a segment base, a vector, or part of a register */
};

enum index_width {
	INDEX_WHOLE,
	INDEX_UNSIGNED_32,
	INDEX_SIGNED_32,
};

/* base + index * scale + displacement */
struct operand {
	uint64_t displacement; /* wraps round when negative */
	uint8_t base, index, scale;
	uint8_t index_width;
};

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_BRANCH, /* to the target or the next */
	FLOW_JUMP,   /* never to the next */
};

enum result_kind {
	RESULT_OTHER,
	RESULT_SUM,	/* the register receives the operand's sum */
	RESULT_LOADED,	/* it receives the 8 bytes at that address */
	RESULT_WIDENED, /* it receives fewer: from that address, or without an access from the base
			 */
};

enum arithmetic_kind {
	ARITHMETIC_NONE,
	ARITHMETIC_LINEAR,  /* base + index * multiplier + the operand's displacement */
	ARITHMETIC_PRODUCT, /* base + index * the register whose number is the multiplier */
	ARITHMETIC_EITHER,  /* base or index, by a condition */
};

/* How an index or a pointer is worked out, where that is no RESULT_SUM. It may be cut to 32 bits.
 */
struct arithmetic {
	int32_t multiplier;
	uint8_t kind, result, base, index;
};

enum stack_use {
	STACK_USE_NONE,
	STACK_USE_IMPLIED, /* it pushes, pops, calls or returns */
	STACK_USE_CANARY,  /* it reads the stack protector's word */
};

struct instruction {
	uint64_t address, target; /* ELF addresses; no target is 0 */
	uint64_t callee;	  /* of a direct call, else 0 */
	uint64_t written;	  /* a bit for each register that it changes */
	struct operand operand;
	int32_t base_step; /* what it adds to its operand's base register */
	uint8_t length;
	uint8_t access_size; /* in bytes; 0 if it touches no memory through the operand */
	bool stores;
	uint8_t flow;
	uint8_t result_kind, result;
	uint8_t moved[2],
		moved_count; /* whole registers that the access fills or stores, in order */
	bool stores_part;    /* of the register moved[0], which is then not counted */
	uint8_t stack_use;
	bool returns, is_idle; /* the second as the padding between pieces of code */
	int8_t stack_step;     /* what a push or a pop adds to the stack pointer */
	struct arithmetic arithmetic;
	struct control control;
};

struct architecture {
	cs_arch capstone_arch;
	cs_mode capstone_mode;
	uint8_t fixed_length;		 /* of every instruction; 0 if they vary */
	uint8_t stack_pointer, returned; /* registers; the second gets a function's result */
	uint64_t call_clobbers;
	uint64_t address_bits; /* the rest of a user pointer is a tag */
	void (*describe)(csh capstone, const cs_insn *decoded, struct instruction *instruction);
	/* For those that capstone may not know. It is asked first. */
	bool (*describe_word)(uint32_t word, struct instruction *instruction);
	unsigned (*sampled_register)(unsigned dwarf_number);
};

extern const struct architecture architecture_x86_64, architecture_arm64;
