/* What disassembly.c shares with the files of each architecture. */
#pragma once

#include "util/base/table.h"
#include "util/code/disassembly.h"

#include <capstone/capstone.h>

#define MOST_KNOWN_REGISTERS 32

struct disassembler {
	const struct asm_request *request;
	csh capstone;
	cs_insn *decoded;
	bool is_thumb;
	enum asm_flow previous_flow;

	/* Addresses that are built in steps: the registers' values, by the architecture's numbers.
	 */
	uint64_t values[MOST_KNOWN_REGISTERS];
	uint32_t known;	       /* a bit for each */
	struct table literals; /* the addresses of words that code loads from among itself */
};

/* These fill in the line's flow, target and reference from `decoded`. */
void x86_describe_line(struct disassembler *state, struct asm_line *line);
void arm64_describe_line(struct disassembler *state, struct asm_line *line);
void arm_describe_line(struct disassembler *state, struct asm_line *line);

/* Forgets the registers that the instruction writes. `number` gives -1 for those not followed. */
void disassembler_forget_written(struct disassembler *state, int (*number)(unsigned reg));

static inline bool disassembler_knows(const struct disassembler *state, int number)
{
	return number >= 0 && state->known & BIT(number);
}

static inline void disassembler_learn(struct disassembler *state, int number, uint64_t value)
{
	if (number >= 0) {
		state->values[number] = value;
		state->known |= (uint32_t)BIT(number);
	}
}

static inline void asm_line_refer(struct asm_line *line, uint64_t address)
{
	line->reference = address;
	line->has_reference = true;
}

static inline void asm_line_aim(struct asm_line *line, uint64_t address)
{
	line->target = address;
	line->has_target = true;
}
