#include "util/base/text.h"
#include "util/code/instruction.h"

struct relation_names {
	unsigned holds, fails;
};

static void find_relation(const struct relation_names names[RELATION_NEGATIVE + 1], unsigned name,
			  struct control *control)
{
	for (unsigned relation = RELATION_EQUAL; relation <= RELATION_NEGATIVE; relation++) {
		if (name != names[relation].holds && name != names[relation].fails)
			continue;
		control->relation = (uint8_t)relation;
		control->is_negated = name == names[relation].fails;
	}
}

/* `right` is 0 for a comparison with the constant alone. */
static void set_comparison(struct control *control, enum comparison comparison, uint64_t left,
			   uint64_t right, unsigned size)
{
	control->comparison = (uint8_t)comparison;
	control->left = (uint8_t)__builtin_ctzll(left);
	control->right = right ? (uint8_t)__builtin_ctzll(right) : REGISTER_NONE;
	control->size = (uint8_t)size;
}

static bool is_low_part(const cs_x86_op *operand)
{
	return operand->type == X86_OP_REG && operand->reg != X86_REG_AH &&
	       operand->reg != X86_REG_BH && operand->reg != X86_REG_CH &&
	       operand->reg != X86_REG_DH;
}

static void compare_x86(const cs_insn *decoded, uint64_t (*register_bit)(unsigned),
			struct control *control)
{
	const cs_x86_op *left = &decoded->detail->x86.operands[0], *right = left + 1;

	if (!is_low_part(left) || !register_bit(left->reg) ||
	    (right->type != X86_OP_IMM && !is_low_part(right)))
		return;
	control->constant = right->type == X86_OP_IMM ? right->imm : 0;
	set_comparison(control,
		       decoded->id == X86_INS_CMP || decoded->id == X86_INS_SUB
			       ? COMPARISON_SUBTRACT
			       : COMPARISON_AND,
		       register_bit(left->reg),
		       right->type == X86_OP_IMM ? 0 : register_bit(right->reg), left->size);
}

static enum atomicity atomicity_x86(const cs_insn *decoded, const char *name)
{
	if (decoded->id != X86_INS_XCHG && decoded->detail->x86.prefix[0] != X86_PREFIX_LOCK)
		return NOT_ATOMIC;
	return strstr(name, "xchg") || text_starts_with(name, "bt") ? ATOMIC_EXCHANGE
								    : ATOMIC_UPDATE;
}

struct control control_of_x86(csh capstone, const cs_insn *decoded,
			      uint64_t (*register_bit)(unsigned name))
{
	static const struct relation_names jumps[] = {
		[RELATION_EQUAL] = { X86_INS_JE, X86_INS_JNE },
		[RELATION_BELOW] = { X86_INS_JB, X86_INS_JAE },
		[RELATION_BELOW_OR_EQUAL] = { X86_INS_JBE, X86_INS_JA },
		[RELATION_LESS] = { X86_INS_JL, X86_INS_JGE },
		[RELATION_LESS_OR_EQUAL] = { X86_INS_JLE, X86_INS_JG },
		[RELATION_NEGATIVE] = { X86_INS_JS, X86_INS_JNS },
	};
	const cs_x86 *x86 = &decoded->detail->x86;
	const char *name = cs_insn_name(capstone, decoded->id);
	struct control control = {
		.keeps_flags = name[0] == 'j' || strstr(name, "mov") ||
			       decoded->id == X86_INS_LEA || decoded->id == X86_INS_NOP ||
			       decoded->id == X86_INS_XCHG,
	};

	find_relation(jumps, decoded->id, &control);
	if (decoded->id == X86_INS_CMP || decoded->id == X86_INS_TEST ||
	    decoded->id == X86_INS_SUB || decoded->id == X86_INS_AND)
		compare_x86(decoded, register_bit, &control);
	for (size_t i = 0; i < x86->op_count; i++) {
		if (x86->operands[i].type != X86_OP_MEM)
			continue;
		control.atomicity = (uint8_t)atomicity_x86(decoded, name);
		control.is_thread_local = x86->operands[i].mem.segment == X86_REG_FS;
	}
	return control;
}

static void compare_arm64(const cs_insn *decoded, uint64_t (*register_bit)(unsigned),
			  struct control *control)
{
	const cs_arm64_op *left = &decoded->detail->arm64.operands[0], *right = left + 1;
	const unsigned id = decoded->id;
	const bool tests_bit = id == ARM64_INS_TBZ || id == ARM64_INS_TBNZ;
	const bool tests_zero = id == ARM64_INS_CBZ || id == ARM64_INS_CBNZ;
	const bool has_register = right->type == ARM64_OP_REG;

	if (!tests_bit && !tests_zero && !text_equal(decoded->mnemonic, "cmp"))
		return;
	if (left->type != ARM64_OP_REG || !register_bit(left->reg) || right->shift.value ||
	    right->ext != ARM64_EXT_INVALID)
		return;
	if (tests_bit || tests_zero) {
		control->relation = RELATION_EQUAL;
		control->is_negated = id == ARM64_INS_TBNZ || id == ARM64_INS_CBNZ;
	}
	if (!has_register && !tests_zero)
		control->constant = tests_bit ? (int64_t)BIT(right->imm & 63) : right->imm;
	set_comparison(control, tests_bit ? COMPARISON_AND : COMPARISON_SUBTRACT,
		       register_bit(left->reg), has_register ? register_bit(right->reg) : 0,
		       decoded->op_str[0] == 'w' ? sizeof(uint32_t) : sizeof(uint64_t));
}

struct control control_of_arm64(csh capstone, const cs_insn *decoded,
				uint64_t (*register_bit)(unsigned name))
{
	static const struct relation_names conditions[] = {
		[RELATION_EQUAL] = { ARM64_CC_EQ, ARM64_CC_NE },
		[RELATION_BELOW] = { ARM64_CC_LO, ARM64_CC_HS },
		[RELATION_BELOW_OR_EQUAL] = { ARM64_CC_LS, ARM64_CC_HI },
		[RELATION_LESS] = { ARM64_CC_LT, ARM64_CC_GE },
		[RELATION_LESS_OR_EQUAL] = { ARM64_CC_LE, ARM64_CC_GT },
		[RELATION_NEGATIVE] = { ARM64_CC_MI, ARM64_CC_PL },
	};
	const char *name = decoded->mnemonic;
	const bool moves = text_starts_with(name, "ld") || text_starts_with(name, "st");
	struct control control = {
		.keeps_flags = moves || text_starts_with(name, "mov") || text_equal(name, "add") ||
			       text_equal(name, "adrp") ||
			       cs_insn_group(capstone, decoded, CS_GRP_JUMP),
		.atomicity = moves && strchr(name, 'x') ? ATOMIC_EXCHANGE : NOT_ATOMIC,
	};

	if (text_starts_with(name, "b."))
		find_relation(conditions, decoded->detail->arm64.cc, &control);
	compare_arm64(decoded, register_bit, &control);
	return control;
}
