#include "util/code/disassembler.h"

#define ARM64_CHANGED_BY_CALLS 0x4007ffffU /* x0 to x18, and x30 */
#define ARM_CHANGED_BY_CALLS 0x100fU	   /* r0 to r3, and r12 */
#define LITERAL_SIZE 4

static int arm64_number(unsigned reg)
{
	if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28)
		return (int)(reg - ARM64_REG_X0);
	return reg >= ARM64_REG_W0 && reg <= ARM64_REG_W28 ? (int)(reg - ARM64_REG_W0) : -1;
}

static enum asm_flow arm64_flow(const cs_insn *decoded)
{
	const arm64_cc condition = decoded->detail->arm64.cc;

	switch (decoded->id) {
	case ARM64_INS_BL:
	case ARM64_INS_BLR:
		return ASM_CALL;
	case ARM64_INS_RET:
	case ARM64_INS_ERET:
		return ASM_RETURN;
	case ARM64_INS_B:
	case ARM64_INS_BR:
		return condition == ARM64_CC_INVALID || condition >= ARM64_CC_AL ? ASM_JUMP
										 : ASM_BRANCH;
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		return ASM_BRANCH;
	default:
		return ASM_NEXT;
	}
}

/* An address is a page from adrp, and an offset from a later addition, load or store. */
void arm64_describe_line(struct disassembler *state, struct asm_line *line)
{
	const unsigned id = state->decoded->id;
	const cs_arm64 *arm64 = &state->decoded->detail->arm64;
	const cs_arm64_op *first = arm64->operands, *last = first + MAX(arm64->op_count, 1) - 1;
	const bool ends_in_number = arm64->op_count && last->type == ARM64_OP_IMM;
	const bool loads_literal =
		(id == ARM64_INS_LDR || id == ARM64_INS_LDRSW) && arm64->op_count == 2;

	line->flow = arm64_flow(state->decoded);
	for (const cs_arm64_op *operand = first; operand < first + arm64->op_count; operand++) {
		if (operand->type != ARM64_OP_MEM)
			continue;

		const int base = arm64_number(operand->mem.base);

		line->touches_memory = true;
		if (disassembler_knows(state, base) && operand->mem.index == ARM64_REG_INVALID)
			asm_line_refer(line, state->values[base] + (uint64_t)operand->mem.disp);
	}
	if (ends_in_number && line->flow != ASM_NEXT)
		asm_line_aim(line, (uint64_t)last->imm);
	else if (ends_in_number && (id == ARM64_INS_ADR || loads_literal))
		asm_line_refer(line, (uint64_t)last->imm);
	else if (ends_in_number && id == ARM64_INS_ADD && !last->shift.value &&
		 disassembler_knows(state, arm64_number(first[1].reg)))
		asm_line_refer(line,
			       state->values[arm64_number(first[1].reg)] + (uint64_t)last->imm);
	disassembler_forget_written(state, arm64_number);
	if (line->flow == ASM_CALL)
		state->known &= ~ARM64_CHANGED_BY_CALLS;
	if (ends_in_number && id == ARM64_INS_ADRP)
		disassembler_learn(state, arm64_number(first->reg), (uint64_t)last->imm);
	else if (line->has_reference && id == ARM64_INS_ADD)
		disassembler_learn(state, arm64_number(first->reg), line->reference);
}

static int arm_number(unsigned reg)
{
	return reg >= ARM_REG_R0 && reg <= ARM_REG_R12 ? (int)(reg - ARM_REG_R0) : -1;
}

static bool is_register(const cs_arm_op *operand, arm_reg reg)
{
	return operand->type == ARM_OP_REG && operand->reg == (int)reg;
}

/* Nearly any instruction can jump, by writing the program counter. */
static enum asm_flow arm_flow_if_executed(const cs_insn *decoded)
{
	const cs_arm *arm = &decoded->detail->arm;
	const cs_arm_op *first = arm->operands, *last = first + MAX(arm->op_count, 1) - 1;

	switch (decoded->id) {
	case ARM_INS_BL:
	case ARM_INS_BLX:
		return ASM_CALL;
	case ARM_INS_CBZ:
	case ARM_INS_CBNZ:
		return ASM_BRANCH;
	case ARM_INS_B:
	case ARM_INS_BX:
	case ARM_INS_TBB:
	case ARM_INS_TBH:
		return is_register(first, ARM_REG_LR) ? ASM_RETURN : ASM_JUMP;
	case ARM_INS_POP:
	case ARM_INS_LDM:
		return is_register(last, ARM_REG_PC) ? ASM_RETURN : ASM_NEXT;
	case ARM_INS_LDR:
	case ARM_INS_MOV:
	case ARM_INS_ADD:
		if (!is_register(first, ARM_REG_PC))
			return ASM_NEXT;
		return is_register(last, ARM_REG_LR) || (first[1].type == ARM_OP_MEM &&
							 first[1].mem.base == ARM_REG_SP)
			       ? ASM_RETURN
			       : ASM_JUMP;
	default:
		return ASM_NEXT;
	}
}

static uint64_t program_counter(const struct disassembler *state, const struct asm_line *line)
{
	return line->address + (state->is_thumb ? 4 : 8);
}

/* Marks what a load takes from among the code as data, and gives its first word if that is near. */
static bool read_literal(struct disassembler *state, const struct asm_line *line, uint64_t *value)
{
	const struct asm_request *request = state->request;
	const cs_arm *arm = &state->decoded->detail->arm;
	const cs_arm_op *first = arm->operands, *last = first + MAX(arm->op_count, 1) - 1;

	if (last->type != ARM_OP_MEM || last->mem.base != ARM_REG_PC || last->mem.index)
		return false;

	const uint64_t address =
		(program_counter(state, line) & -(uint64_t)LITERAL_SIZE) + (uint64_t)last->mem.disp;
	const bool is_double = state->decoded->id == ARM_INS_LDRD ||
			       (first->reg >= ARM_REG_D0 && first->reg <= ARM_REG_D31);
	struct cursor bytes =
		cursor_over(request->bytes, request->size, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);

	for (int word = 0; word <= is_double; word++) {
		if (!table_get(&state->literals, address + word * LITERAL_SIZE))
			table_add(&state->literals, address + word * LITERAL_SIZE, state);
	}
	cursor_take(&bytes, address - request->address);
	*value = cursor_u32(&bytes);
	return !bytes.overrun;
}

/* An address is a literal, perhaps added to the program counter, or comes in two halves. */
static bool arm_result(struct disassembler *state, struct asm_line *line, uint64_t *value)
{
	const cs_arm *arm = &state->decoded->detail->arm;
	const cs_arm_op *last = &arm->operands[MAX(arm->op_count, 1) - 1];
	const bool is_fixed = state->request->image->is_fixed;
	int source = arm_number((unsigned)arm->operands[0].reg);

	switch (state->decoded->id) {
	case ARM_INS_LDRD:
	case ARM_INS_VLDR:
		read_literal(state, line, value);
		return false;
	case ARM_INS_LDR:
		if (!read_literal(state, line, value))
			return false;
		line->has_reference = line->may_be_number = is_fixed;
		return true;
	case ARM_INS_MOV: /* which is what capstone 5 calls Thumb's movw */
	case ARM_INS_MOVW:
		*value = (uint32_t)last->imm;
		return last->type == ARM_OP_IMM;
	case ARM_INS_MOVT:
		if (!disassembler_knows(state, source))
			return false;
		*value = (uint32_t)last->imm << 16 | (state->values[source] & UINT16_MAX);
		line->has_reference = line->may_be_number = is_fixed;
		return true;
	case ARM_INS_ADD:
		if (arm->op_count == 3)
			source = last->type == ARM_OP_REG ? arm_number((unsigned)last->reg) : -1;
		if (!is_register(&arm->operands[1], ARM_REG_PC) || last->shift.type ||
		    !disassembler_knows(state, source))
			return false;
		*value = (uint32_t)(state->values[source] + program_counter(state, line));
		line->has_reference = true;
		return true;
	default:
		return false;
	}
}

void arm_describe_line(struct disassembler *state, struct asm_line *line)
{
	const cs_arm *arm = &state->decoded->detail->arm;
	const cs_arm_op *last = &arm->operands[MAX(arm->op_count, 1) - 1];
	const bool is_conditional = arm->cc != ARM_CC_INVALID && arm->cc != ARM_CC_AL;
	const bool has_result = arm_result(state, line, &line->reference);

	line->flow = arm_flow_if_executed(state->decoded);
	if (is_conditional && (line->flow == ASM_JUMP || line->flow == ASM_RETURN))
		line->flow = ASM_BRANCH;
	for (uint8_t i = 0; i < arm->op_count; i++)
		line->touches_memory |= arm->operands[i].type == ARM_OP_MEM;
	if (line->flow != ASM_NEXT && last->type == ARM_OP_IMM &&
	    cs_insn_group(state->capstone, state->decoded, CS_GRP_BRANCH_RELATIVE))
		asm_line_aim(line, (uint32_t)last->imm);
	disassembler_forget_written(state, arm_number);
	if (line->flow == ASM_CALL)
		state->known &= ~ARM_CHANGED_BY_CALLS;
	if (has_result)
		disassembler_learn(state, arm_number((unsigned)arm->operands[0].reg),
				   line->reference);
}
