#include "util/code/disassembler.h"

/* Nothing is linked below this, so smaller constants are numbers. */
#define LOWEST_ADDRESS 0x10000

/* Only i386 code builds addresses in registers: that of its global offset table. */
static int number_of(unsigned reg)
{
	static const unsigned registers[] = { X86_REG_EAX, X86_REG_ECX, X86_REG_EDX, X86_REG_EBX,
					      X86_REG_ESI, X86_REG_EDI, X86_REG_EBP };

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (registers[i] == reg)
			return (int)i;
	}
	return -1;
}
#define CHANGED_BY_CALLS 0x7U

static enum asm_flow flow_of(const struct disassembler *state)
{
	const cs_insn *decoded = state->decoded;

	if (cs_insn_group(state->capstone, decoded, CS_GRP_CALL))
		return ASM_CALL;
	if (cs_insn_group(state->capstone, decoded, CS_GRP_RET) ||
	    cs_insn_group(state->capstone, decoded, CS_GRP_IRET))
		return ASM_RETURN;
	if (decoded->id == X86_INS_JMP || decoded->id == X86_INS_LJMP)
		return ASM_JUMP;
	return cs_insn_group(state->capstone, decoded, CS_GRP_BRANCH_RELATIVE) ? ASM_BRANCH
									       : ASM_NEXT;
}

static uint64_t as_address(const struct disassembler *state, uint64_t value)
{
	return state->request->image->machine == EM_386 ? (uint32_t)value : value;
}

static void refer_to_constant(const struct disassembler *state, struct asm_line *line,
			      int64_t constant)
{
	const uint64_t address = as_address(state, (uint64_t)constant);

	if (state->request->image->is_fixed && address >= LOWEST_ADDRESS && !line->has_reference) {
		asm_line_refer(line, address);
		line->may_be_number = true;
	}
}

static void describe_memory(const struct disassembler *state, struct asm_line *line,
			    const x86_op_mem *memory)
{
	const cs_insn *decoded = state->decoded;
	const int base = number_of(memory->base);

	line->touches_memory = decoded->id != X86_INS_LEA && decoded->id != X86_INS_NOP;
	if (memory->segment == X86_REG_FS || memory->segment == X86_REG_GS)
		return;
	if (memory->base == X86_REG_RIP)
		asm_line_refer(line, decoded->address + decoded->size + (uint64_t)memory->disp);
	else if (disassembler_knows(state, base))
		asm_line_refer(line, (uint32_t)(state->values[base] + (uint64_t)memory->disp));
	else
		refer_to_constant(state, line, memory->disp);
}

/* Position-independent i386 code calls for its own address, then adds the way to its table. */
static void follow_table_register(struct disassembler *state, const struct asm_line *line)
{
	const cs_x86 *x86 = &state->decoded->detail->x86;
	const cs_x86_op *target = &x86->operands[!state->request->is_intel];
	const cs_x86_op *addend = &x86->operands[state->request->is_intel];
	const uint64_t got = state->request->image->elf_code.got;

	disassembler_forget_written(state, number_of);
	if (line->flow == ASM_CALL)
		state->known &= ~CHANGED_BY_CALLS;
	if (state->previous_flow == ASM_CALL && state->decoded->id == X86_INS_ADD &&
	    target->type == X86_OP_REG && addend->type == X86_OP_IMM && got &&
	    (uint32_t)(line->address + (uint64_t)addend->imm) == got)
		disassembler_learn(state, number_of(target->reg), got);
}

void x86_describe_line(struct disassembler *state, struct asm_line *line)
{
	const cs_insn *decoded = state->decoded;
	const cs_x86 *x86 = &decoded->detail->x86;
	const bool may_load_address = decoded->id == X86_INS_MOV || decoded->id == X86_INS_PUSH;

	line->flow = flow_of(state);
	line->fuses = decoded->id == X86_INS_CMP || decoded->id == X86_INS_TEST;
	for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count;
	     operand++) {
		if (operand->type == X86_OP_MEM)
			describe_memory(state, line, &operand->mem);
		else if (operand->type == X86_OP_IMM && x86->op_count == 1 &&
			 line->flow != ASM_NEXT && line->flow != ASM_RETURN)
			asm_line_aim(line, as_address(state, (uint64_t)operand->imm));
	}
	for (uint8_t i = 0; may_load_address && i < x86->op_count; i++) {
		if (x86->operands[i].type == X86_OP_IMM)
			refer_to_constant(state, line, x86->operands[i].imm);
	}
	if (state->request->image->machine == EM_386)
		follow_table_register(state, line);
}
