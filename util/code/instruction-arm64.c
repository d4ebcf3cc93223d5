#include "util/code/instruction.h"

#include "util/base/text.h"

#define STACK_POINTER 31
#define ZERO_REGISTER 31 /* in an instruction word, wherever the stack pointer cannot stand */
#define CALL_CLOBBERS ((BIT(19) - 1) | BIT(30))

static unsigned sampled_register(unsigned dwarf_number)
{
	return dwarf_number;
}

static bool is_narrow(unsigned name)
{
	return (name >= ARM64_REG_W0 && name <= ARM64_REG_W30) || name == ARM64_REG_WZR;
}

static uint8_t register_number(unsigned name)
{
	if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28)
		return (uint8_t)(name - ARM64_REG_X0);
	if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30)
		return (uint8_t)(name - ARM64_REG_W0);
	switch (name) {
	case ARM64_REG_X29:
		return 29;
	case ARM64_REG_X30:
		return 30;
	case ARM64_REG_SP:
		return STACK_POINTER;
	case ARM64_REG_INVALID:
	case ARM64_REG_XZR:
	case ARM64_REG_WZR:
		return REGISTER_NONE;
	default:
		return REGISTER_UNSAMPLED;
	}
}

static uint64_t register_bit(unsigned name)
{
	return register_number(name) < REGISTER_NONE ? BIT(register_number(name)) : 0;
}

/* A register's name starts with its size: b0, h0, s0 or w0, d0 or x0, and q0 or v0. */
static unsigned register_size(csh capstone, const cs_arm64_op *operand)
{
	switch (cs_reg_name(capstone, operand->reg)[0]) {
	case 'b':
		return 1;
	case 'h':
		return 2;
	case 's':
	case 'w':
		return 4;
	case 'q':
		return 16;
	case 'v':
		/* Of a single lane, only the first byte is certain. */
		return operand->vector_index >= 0 ? 1 : 8;
	default:
		return 8;
	}
}

/* stxr, stlxr, stxp and stlxp put their success in their first operand. */
static bool is_exclusive_store(const char *mnemonic)
{
	return text_starts_with(mnemonic, "stx") || text_starts_with(mnemonic, "stlx");
}

/* The operands before the one at `position` are those moved. */
static uint8_t access_size(csh capstone, const cs_insn *decoded, size_t position)
{
	const char *mnemonic = decoded->mnemonic;
	const unsigned narrowed = text_ends_with(mnemonic, "b")	   ? 1
				  : text_ends_with(mnemonic, "h")  ? 2
				  : text_ends_with(mnemonic, "sw") ? 4
								   : 0;
	unsigned size = 0;

	for (size_t i = is_exclusive_store(mnemonic); i < position; i++) {
		const cs_arm64_op *operand = &decoded->detail->arm64.operands[i];

		if (operand->type == ARM64_OP_REG)
			size += narrowed ? narrowed : register_size(capstone, operand);
	}
	return (uint8_t)size;
}

static struct operand memory_operand(const cs_arm64_op *memory)
{
	struct operand operand = { .base = register_number(memory->mem.base),
				   .index = register_number(memory->mem.index),
				   .scale = (uint8_t)BIT(memory->shift.value % 8),
				   .displacement = (uint64_t)(int64_t)memory->mem.disp };

	if (is_narrow(memory->mem.index))
		operand.index_width =
			memory->ext == ARM64_EXT_SXTW ? INDEX_SIGNED_32 : INDEX_UNSIGNED_32;
	return operand;
}

/* [x1, #8]! has its step inside the brackets, and [x1], #8 after them. */
static void describe_writeback(const cs_arm64 *arm64, size_t position,
			       struct instruction *instruction)
{
	const cs_arm64_op *last = &arm64->operands[arm64->op_count - 1];

	instruction->written |= register_bit(arm64->operands[position].mem.base);
	if (last->type == ARM64_OP_MEM)
		instruction->base_step = last->mem.disp;
	else if (last->type == ARM64_OP_IMM)
		instruction->base_step = (int32_t)last->imm;
}

/* The registers before the operand at `position`, if they are moved whole. */
static void describe_moves(const cs_insn *decoded, size_t position, struct instruction *instruction)
{
	if (position > ARRAY_SIZE(instruction->moved) ||
	    instruction->access_size != position * sizeof(uint64_t))
		return;
	for (size_t i = 0; i < position; i++)
		instruction->moved[instruction->moved_count++] =
			register_number(decoded->detail->arm64.operands[i].reg);
}

static void describe_transfer(csh capstone, const cs_insn *decoded, struct instruction *instruction)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const cs_arm64_op *first = &arm64->operands[0];
	size_t position = 0;

	instruction->stores = decoded->mnemonic[0] == 's';
	for (; position < arm64->op_count && arm64->operands[position].type == ARM64_OP_REG;
	     position++) {
		if (!instruction->stores || (!position && is_exclusive_store(decoded->mnemonic)))
			instruction->written |= register_bit(arm64->operands[position].reg);
	}
	/* A load of a literal has no brackets, and reads only constants. */
	if (position == arm64->op_count || arm64->operands[position].type != ARM64_OP_MEM)
		return;
	instruction->operand = memory_operand(&arm64->operands[position]);
	instruction->access_size = access_size(capstone, decoded, position);
	describe_moves(decoded, position, instruction);
	if (arm64->writeback) {
		describe_writeback(arm64, position, instruction);
	} else if (!instruction->stores && position == 1 && instruction->access_size == 8) {
		instruction->result_kind = RESULT_LOADED;
		instruction->result = register_number(first->reg);
	}
}

/* What the operand's shift multiplies it by; 0 if that is no small whole number. */
static int32_t shifted_one(const cs_arm64_op *operand)
{
	if (operand->shift.type == ARM64_SFT_INVALID)
		return 1;
	return operand->shift.type == ARM64_SFT_LSL && operand->shift.value < 31
		       ? 1 << operand->shift.value
		       : 0;
}

/* The few ways in which compilers put an address in a register. */
static void describe_result(const cs_insn *decoded, struct instruction *instruction)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const cs_arm64_op *from = &arm64->operands[1], *added = &arm64->operands[2];

	if (is_narrow(arm64->operands[0].reg))
		return;
	if (decoded->id == ARM64_INS_ADRP || decoded->id == ARM64_INS_ADR) {
		instruction->operand.base = REGISTER_LOAD_BIAS;
		instruction->operand.displacement = (uint64_t)from->imm;
	} else if (decoded->id == ARM64_INS_MOV && from->type == ARM64_OP_REG) {
		instruction->operand.base = register_number(from->reg);
	} else if (decoded->id == ARM64_INS_ADD && added->type == ARM64_OP_IMM) {
		instruction->operand.base = register_number(from->reg);
		instruction->operand.displacement = (uint64_t)added->imm << added->shift.value % 64;
	} else if (decoded->id == ARM64_INS_ADD && added->type == ARM64_OP_REG &&
		   shifted_one(added) && shifted_one(added) <= UINT8_MAX) {
		instruction->operand.base = register_number(from->reg);
		instruction->operand.index = register_number(added->reg);
		instruction->operand.scale = (uint8_t)shifted_one(added);
	} else {
		return;
	}
	instruction->result_kind = RESULT_SUM;
	instruction->result = register_number(arm64->operands[0].reg);
}

static void describe_arithmetic(const cs_insn *decoded, struct instruction *instruction)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const cs_arm64_op *first = &arm64->operands[1], *second = &arm64->operands[2];
	const char *mnemonic = decoded->mnemonic;
	const int32_t sign = text_starts_with(mnemonic, "sub") ? -1 : 1;
	uint8_t registers[4];

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		registers[i] = i >= arm64->op_count || arm64->operands[i].type != ARM64_OP_REG
				       ? REGISTER_NONE
				       : register_number(arm64->operands[i].reg);

	struct arithmetic sum = { sign * shifted_one(second), ARITHMETIC_LINEAR, registers[0],
				  registers[1], registers[2] };

	if (sum.result >= REGISTER_NONE || instruction->result_kind != RESULT_OTHER)
		return;
	if (text_equal(mnemonic, "mov") || text_equal(mnemonic, "movz") ||
	    text_equal(mnemonic, "sxtw")) {
		if (first->type == ARM64_OP_IMM)
			instruction->operand.displacement = (uint64_t)first->imm
							    << first->shift.value % 64;
	} else if ((sign < 0 || text_starts_with(mnemonic, "add")) && sum.multiplier) {
		if (second->type == ARM64_OP_IMM)
			instruction->operand.displacement =
				(uint64_t)second->imm * (uint64_t)sum.multiplier;
	} else if ((text_equal(mnemonic, "lsl") || text_ends_with(mnemonic, "bfiz")) &&
		   second->type == ARM64_OP_IMM && (uint64_t)second->imm < 31) {
		sum = (struct arithmetic){ 1 << second->imm, sum.kind, sum.result, REGISTER_NONE,
					   registers[1] };
	} else if (strstr(mnemonic, "madd") || text_equal(mnemonic, "mul") ||
		   text_ends_with(mnemonic, "mull")) {
		sum = (struct arithmetic){ registers[2], ARITHMETIC_PRODUCT, sum.result,
					   registers[3], registers[1] };
	} else if (text_equal(mnemonic, "csel")) {
		sum.kind = ARITHMETIC_EITHER;
	} else {
		return;
	}
	instruction->arithmetic = sum;
}

static void describe_jump(const cs_insn *decoded, struct instruction *instruction)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const bool always = decoded->id == ARM64_INS_BR || decoded->id == ARM64_INS_RET ||
			    text_equal(decoded->mnemonic, "b");

	instruction->flow = always ? FLOW_JUMP : FLOW_BRANCH;
	instruction->returns = decoded->id == ARM64_INS_RET;
	if (arm64->op_count && arm64->operands[arm64->op_count - 1].type == ARM64_OP_IMM)
		instruction->target = (uint64_t)arm64->operands[arm64->op_count - 1].imm;
}

static bool only_compares(const char *mnemonic)
{
	return strstr(mnemonic, "cmp") || strstr(mnemonic, "cmn") || text_equal(mnemonic, "tst");
}

static void describe(csh capstone, const cs_insn *decoded, struct instruction *instruction)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const unsigned id = decoded->id;

	instruction->control = control_of_arm64(capstone, decoded, register_bit);
	instruction->is_idle = id == ARM64_INS_NOP;
	if (text_starts_with(decoded->mnemonic, "ld") ||
	    text_starts_with(decoded->mnemonic, "st")) {
		describe_transfer(capstone, decoded, instruction);
	} else if (id == ARM64_INS_BL || id == ARM64_INS_BLR || id == ARM64_INS_SVC) {
		instruction->flow = FLOW_CALL;
		instruction->callee = id == ARM64_INS_BL ? (uint64_t)arm64->operands[0].imm : 0;
	} else if (id == ARM64_INS_RET || cs_insn_group(capstone, decoded, CS_GRP_JUMP)) {
		describe_jump(decoded, instruction);
	} else if (arm64->op_count && arm64->operands[0].type == ARM64_OP_REG &&
		   !only_compares(decoded->mnemonic)) {
		instruction->written = register_bit(arm64->operands[0].reg);
		describe_result(decoded, instruction);
		describe_arithmetic(decoded, instruction);
	}
}

/* The atomic instructions of Armv8.1 and ldapr, which capstone 4 cannot decode. */
static bool describe_word(uint32_t word, struct instruction *instruction)
{
	const unsigned loaded = word & 0x1f, compared = word >> 16 & 0x1f;
	const bool is_swap_or_arithmetic = (word & 0x3f200c00) == 0x38200000;
	const bool is_cas = (word & 0x3fa07c00) == 0x08a07c00;
	const bool is_cas_pair = (word & 0xbfa07c00) == 0x08207c00;
	const bool is_ldapr = (word & 0x3ffffc00) == 0x38bfc000;

	if (!is_swap_or_arithmetic && !is_cas && !is_cas_pair)
		return false;
	instruction->operand.base = word >> 5 & 0x1f;
	instruction->access_size = (uint8_t)((is_cas_pair ? 8U : 1U) << (word >> 30));
	instruction->stores = !is_ldapr;
	instruction->control.keeps_flags = true;
	if (!is_ldapr)
		instruction->control.atomicity = is_swap_or_arithmetic && !(word & BIT(15))
							 ? ATOMIC_UPDATE
							 : ATOMIC_EXCHANGE;
	if (is_swap_or_arithmetic)
		instruction->written = BIT(loaded);
	else
		instruction->written = BIT(compared) | (is_cas_pair ? BIT(compared + 1) : 0);
	instruction->written &= BIT(ZERO_REGISTER) - 1;
	return true;
}

const struct architecture architecture_arm64 = {
	.capstone_arch = CS_ARCH_ARM64,
	.capstone_mode = CS_MODE_LITTLE_ENDIAN,
	.fixed_length = 4,
	.stack_pointer = STACK_POINTER,
	.call_clobbers = CALL_CLOBBERS,
	.address_bits = BIT(56) - 1,
	.describe = describe,
	.describe_word = describe_word,
	.sampled_register = sampled_register,
};
