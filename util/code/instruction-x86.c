#include "util/code/instruction.h"

#include "util/base/text.h"

#define RAX 0
#define RSP 7
#define CANARY_OFFSET 0x28
#define CALL_CLOBBERS 0xf37 /* rax, rdx, rcx, rsi, rdi and r8 to r11 */

/* By DWARF number: the whole register, then its parts. */
static const x86_reg register_names[][5] = {
	{ X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH },
	{ X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH },
	{ X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH },
	{ X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH },
	{ X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL },
	{ X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL },
	{ X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL },
	{ X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL },
	{ X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B },
	{ X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B },
	{ X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B },
	{ X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B },
	{ X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B },
	{ X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B },
	{ X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B },
	{ X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B },
};

static unsigned sampled_register(unsigned dwarf_number)
{
	static const uint8_t first_eight[] = { 0, 3, 2, 1, 4, 5, 6, 7 };

	return dwarf_number < 8 ? first_eight[dwarf_number] : dwarf_number + 8;
}

static uint8_t whole_register(unsigned name)
{
	if (name == X86_REG_INVALID || name == X86_REG_RIZ)
		return REGISTER_NONE;
	for (size_t number = 0; number < ARRAY_SIZE(register_names); number++) {
		if (register_names[number][0] == name)
			return (uint8_t)number;
	}
	return REGISTER_UNSAMPLED;
}

static uint64_t register_bit(unsigned name)
{
	for (size_t number = 0; name && number < ARRAY_SIZE(register_names); number++) {
		for (size_t part = 0; part < ARRAY_SIZE(register_names[0]); part++) {
			if (register_names[number][part] == name)
				return BIT(number);
		}
	}
	return 0;
}

static bool is_exchange(const cs_insn *decoded)
{
	return decoded->id == X86_INS_XCHG || decoded->id == X86_INS_XADD;
}

/* capstone's own flag calls some stores reads, so this goes by the mnemonic. */
static bool writes_operand(csh capstone, const cs_insn *decoded, size_t position)
{
	const char *name = cs_insn_name(capstone, decoded->id);

	if (position || is_exchange(decoded))
		return is_exchange(decoded);
	switch (decoded->id) {
	case X86_INS_IMUL:
		return decoded->detail->x86.op_count > 1;
	case X86_INS_CMP:
	case X86_INS_TEST:
	case X86_INS_BT:
	case X86_INS_PUSH:
	case X86_INS_CALL:
	case X86_INS_JMP:
	case X86_INS_MUL:
	case X86_INS_DIV:
	case X86_INS_IDIV:
	case X86_INS_LDMXCSR:
	case X86_INS_VLDMXCSR:
		return false;
	default:
		return name[0] != 'f' || strstr(name, "st") || strstr(name, "save");
	}
}

static uint64_t written_registers(csh capstone, const cs_insn *decoded)
{
	const cs_detail *detail = decoded->detail;
	uint64_t written = decoded->id == X86_INS_CMPXCHG ? BIT(RAX) : 0;

	for (size_t i = 0; i < detail->regs_write_count; i++)
		written |= register_bit(detail->regs_write[i]);
	for (size_t i = 0; i < detail->x86.op_count; i++) {
		const cs_x86_op *operand = &detail->x86.operands[i];

		if (operand->type == X86_OP_REG && (writes_operand(capstone, decoded, i) ||
						    (i && (operand->access & CS_AC_WRITE))))
			written |= register_bit(operand->reg);
	}
	return written;
}

static struct operand memory_operand(const cs_insn *decoded, const x86_op_mem *memory)
{
	struct operand operand = { .base = whole_register(memory->base),
				   .index = whole_register(memory->index),
				   .scale = (uint8_t)memory->scale,
				   .displacement = (uint64_t)memory->disp };

	if (memory->base == X86_REG_RIP) {
		operand.base = REGISTER_LOAD_BIAS;
		operand.displacement += decoded->address + decoded->size;
	}
	if (memory->segment == X86_REG_FS || memory->segment == X86_REG_GS)
		operand.base = REGISTER_UNSAMPLED;
	return operand;
}

static bool only_names_memory(csh capstone, const cs_insn *decoded)
{
	const char *name = cs_insn_name(capstone, decoded->id);

	return decoded->id == X86_INS_LEA || decoded->id == X86_INS_NOP ||
	       text_starts_with(name, "prefetch") || text_starts_with(name, "cl");
}

static void describe_access(csh capstone, const cs_insn *decoded, struct instruction *instruction)
{
	const cs_x86 *x86 = &decoded->detail->x86;

	for (size_t i = 0; i < x86->op_count; i++) {
		if (x86->operands[i].type != X86_OP_MEM)
			continue;
		instruction->operand = memory_operand(decoded, &x86->operands[i].mem);
		if (!only_names_memory(capstone, decoded)) {
			instruction->access_size = MAX(x86->operands[i].size, 1);
			instruction->stores = writes_operand(capstone, decoded, i);
		}
		return;
	}
}

/* The few ways in which compilers put an address in a register. */
static void describe_result(const cs_insn *decoded, struct instruction *instruction)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const cs_x86_op *to = &x86->operands[0], *from = &x86->operands[1];
	const bool moves = decoded->id == X86_INS_MOV, adds = decoded->id == X86_INS_ADD;

	if (x86->op_count != 2 || to->type != X86_OP_REG ||
	    whole_register(to->reg) >= REGISTER_NONE)
		return;
	instruction->result = whole_register(to->reg);
	if (from->type == X86_OP_MEM) {
		if (moves || decoded->id == X86_INS_LEA)
			instruction->result_kind = moves ? RESULT_LOADED : RESULT_SUM;
		return;
	}
	if (!moves && !adds)
		return;

	struct operand *sum = &instruction->operand;

	instruction->result_kind = RESULT_SUM;
	sum->base = adds ? instruction->result : REGISTER_NONE;
	if (from->type == X86_OP_IMM)
		sum->displacement = (uint64_t)from->imm;
	else
		*(adds ? &sum->index : &sum->base) = whole_register(from->reg);
}

static uint8_t register_number(uint64_t bit)
{
	return (uint8_t)__builtin_ctzll(bit);
}

/* The ways in which they make an index of an int. */
static void describe_widening(const cs_insn *decoded, struct instruction *instruction)
{
	const cs_x86_op *to = &decoded->detail->x86.operands[0], *from = to + 1;
	const bool extends = decoded->id == X86_INS_MOVSXD || decoded->id == X86_INS_MOVSX ||
			     decoded->id == X86_INS_MOVZX ||
			     (decoded->id == X86_INS_MOV && to->size == sizeof(uint32_t));

	if (decoded->id == X86_INS_CDQE) {
		instruction->result = instruction->operand.base = RAX;
	} else if (extends && instruction->written && from->type == X86_OP_MEM) {
		instruction->result = register_number(instruction->written);
	} else if (extends && instruction->written && from->type == X86_OP_REG &&
		   register_bit(from->reg)) {
		instruction->result = register_number(instruction->written);
		instruction->operand.base = register_number(register_bit(from->reg));
	} else {
		return;
	}
	instruction->result_kind = RESULT_WIDENED;
}

static uint8_t register_of(const cs_x86_op *operand)
{
	return operand->type == X86_OP_REG && operand->size >= sizeof(uint32_t) &&
			       register_bit(operand->reg)
		       ? register_number(register_bit(operand->reg))
		       : REGISTER_UNSAMPLED;
}

static void describe_arithmetic(csh capstone, const cs_insn *decoded,
				struct instruction *instruction)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const cs_x86_op *last = &x86->operands[MAX(x86->op_count, 1) - 1];
	const uint8_t to = x86->op_count ? register_of(&x86->operands[0]) : REGISTER_UNSAMPLED;
	const uint8_t from = register_of(last);
	const unsigned id = decoded->id;
	const bool has_number = last->type == X86_OP_IMM;
	const int32_t sign = id == X86_INS_SUB || id == X86_INS_DEC ? -1 : 1;
	struct arithmetic sum = { 0, ARITHMETIC_LINEAR, to, REGISTER_NONE, REGISTER_NONE };
	struct operand *operand = &instruction->operand;

	if (to == REGISTER_UNSAMPLED || instruction->result_kind != RESULT_OTHER ||
	    (instruction->access_size && (id != X86_INS_IMUL || !has_number)))
		return;
	if (id == X86_INS_LEA) {
		sum = (struct arithmetic){ operand->scale, sum.kind, to, operand->base,
					   operand->index };
	} else if (id == X86_INS_MOV && has_number) {
		operand->displacement = (uint32_t)last->imm;
	} else if (id == X86_INS_INC || id == X86_INS_DEC ||
		   ((id == X86_INS_ADD || id == X86_INS_SUB) && has_number)) {
		sum.base = to;
		operand->displacement = (uint64_t)sign * (has_number ? (uint64_t)last->imm : 1);
	} else if (id == X86_INS_ADD || id == X86_INS_SUB) {
		sum = (struct arithmetic){ sign, sum.kind, to, to, from };
	} else if ((id == X86_INS_SHL || id == X86_INS_SAL) && has_number &&
		   (uint64_t)last->imm < 31) {
		sum.index = to;
		sum.multiplier = 1 << last->imm;
	} else if (id == X86_INS_IMUL && has_number) {
		sum.index = register_of(last - 1);
		sum.multiplier = (int32_t)last->imm;
	} else if (id == X86_INS_IMUL && x86->op_count == 2) {
		sum = (struct arithmetic){ from, ARITHMETIC_PRODUCT, to, REGISTER_NONE, to };
	} else if (text_starts_with(cs_insn_name(capstone, id), "cmov")) {
		sum = (struct arithmetic){ 0, ARITHMETIC_EITHER, to, to, from };
	} else if (id != X86_INS_XOR || from != to) {
		return;
	}
	instruction->arithmetic = sum;
}

static void describe_moves(const cs_insn *decoded, struct instruction *instruction)
{
	const cs_x86_op *operands = decoded->detail->x86.operands;
	const cs_x86_op *memory = &operands[!instruction->stores];
	const cs_x86_op *moved = &operands[instruction->stores];
	const unsigned id = decoded->id;

	if (id == X86_INS_MOV && instruction->access_size && moved->type == X86_OP_REG &&
	    whole_register(moved->reg) < REGISTER_NONE)
		instruction->moved[instruction->moved_count++] = whole_register(moved->reg);
	else if (id == X86_INS_MOV && instruction->stores && moved->type == X86_OP_REG &&
		 (instruction->stores_part = register_bit(moved->reg)))
		instruction->moved[0] = register_number(register_bit(moved->reg));
	if (id == X86_INS_PUSH || id == X86_INS_POP)
		instruction->stack_step = id == X86_INS_PUSH ? -8 : 8;
	if (instruction->stack_step || id == X86_INS_CALL || id == X86_INS_RET ||
	    id == X86_INS_LEAVE)
		instruction->stack_use = STACK_USE_IMPLIED;
	else if (instruction->access_size && memory->type == X86_OP_MEM &&
		 memory->mem.segment == X86_REG_FS && memory->mem.base == X86_REG_INVALID &&
		 memory->mem.disp == CANARY_OFFSET)
		instruction->stack_use = STACK_USE_CANARY;
}

static void describe_flow(csh capstone, const cs_insn *decoded, struct instruction *instruction)
{
	const cs_x86_op *first = &decoded->detail->x86.operands[0];

	if (cs_insn_group(capstone, decoded, CS_GRP_CALL) || decoded->id == X86_INS_SYSCALL) {
		instruction->flow = FLOW_CALL;
		if (decoded->detail->x86.op_count && first->type == X86_OP_IMM)
			instruction->callee = (uint64_t)first->imm;
	} else if (cs_insn_group(capstone, decoded, CS_GRP_RET)) {
		instruction->flow = FLOW_JUMP;
		instruction->returns = true;
	} else if (cs_insn_group(capstone, decoded, CS_GRP_JUMP) ||
		   cs_insn_group(capstone, decoded, CS_GRP_BRANCH_RELATIVE)) {
		instruction->flow = decoded->id == X86_INS_JMP ? FLOW_JUMP : FLOW_BRANCH;
		instruction->target = first->type == X86_OP_IMM ? (uint64_t)first->imm : 0;
	}
}

static void describe(csh capstone, const cs_insn *decoded, struct instruction *instruction)
{
	instruction->written = written_registers(capstone, decoded);
	instruction->is_idle = decoded->id == X86_INS_NOP || decoded->id == X86_INS_INT3;
	describe_access(capstone, decoded, instruction);
	describe_result(decoded, instruction);
	describe_widening(decoded, instruction);
	describe_arithmetic(capstone, decoded, instruction);
	describe_moves(decoded, instruction);
	describe_flow(capstone, decoded, instruction);
	instruction->control = control_of_x86(capstone, decoded, register_bit);
}

const struct architecture architecture_x86_64 = {
	.capstone_arch = CS_ARCH_X86,
	.capstone_mode = CS_MODE_64,
	.stack_pointer = RSP,
	.returned = RAX,
	.call_clobbers = CALL_CLOBBERS,
	.address_bits = UINT64_MAX,
	.describe = describe,
	.sampled_register = sampled_register,
};
