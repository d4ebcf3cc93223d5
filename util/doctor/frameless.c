#include "util/doctor/frameless.h"

static bool saves(const struct unwind_rule *rule, unsigned number)
{
	for (size_t i = 0; i < rule->saved_count; i++) {
		if (rule->saved[i].number == number)
			return true;
	}
	return false;
}

enum framing frame_framing(struct unwind_rules *rules, const struct unwind_arch *arch,
			   const struct frame *frame)
{
	const struct unwind_rule *rule = frame_rule(rules, arch, frame);

	if (rule->kind != RULE_STEP || rule->cfa_expression.count ||
	    rule->cfa_register != arch->stack_pointer)
		return FRAMING_KEPT;
	if (arch->has_link_register && saves(rule, arch->frame_pointer))
		return FRAMING_KEPT;
	if (arch->has_link_register)
		return saves(rule, arch->return_column) ? FRAMING_OMITTED : FRAMING_LEAF;
	/* A prologue pushes the frame pointer before it sets it. */
	return frame->is_return_address || rule->cfa_offset > 2 * (int64_t)arch->word_size
		       ? FRAMING_OMITTED
		       : FRAMING_LEAF;
}
