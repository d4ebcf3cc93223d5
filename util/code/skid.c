#include "util/code/skid.h"

struct skid_candidates {
	size_t count, touching_memory;
	struct code_point likeliest;
};

/* x86 runs a comparison and its branch as one instruction. */
static struct code_point start_of_fused(struct code_point point)
{
	if (code_instruction(point)->flow != FLOW_BRANCH || !point.index ||
	    point.function->architecture->fixed_length || code_is_jump_target(point))
		return point;

	const struct instruction *before = code_instruction(code_step(point, -1));

	return before->access_size && !before->stores && !before->written ? code_step(point, -1)
									  : point;
}

static void add_candidate(struct skid_candidates *candidates, struct code_point point)
{
	point = start_of_fused(point);

	const bool touches_memory = code_instruction(point)->access_size;

	if (!candidates->count++ || touches_memory)
		candidates->likeliest = point;
	candidates->touching_memory += touches_memory;
}

static bool is_fallen_into(struct code_point point)
{
	while (point.index) {
		point = code_step(point, -1);
		if (!code_instruction(point)->is_idle || code_is_jump_target(point))
			return code_instruction(point)->flow != FLOW_JUMP;
	}
	return true;
}

/* Whether straight code, which may branch, leads from a jump's target back to the jump. */
static bool closes_loop(struct code_point target, size_t jump)
{
	for (; target.index < jump; target.index++) {
		if (code_instruction(target)->flow == FLOW_JUMP)
			return false;
	}
	return target.index == jump;
}

enum skid_status skid_find_cause(struct code_point sampled, struct code_point *cause)
{
	const uint64_t address = code_instruction(sampled)->address;
	const struct jump *jump = vector_floor(&sampled.function->jumps, target, address);
	struct skid_candidates all = { 0 }, looping = { 0 };

	for (; jump && jump->target == address;
	     jump = jump == sampled.function->jumps.items ? NULL : jump - 1) {
		const struct code_point from = { sampled.function, jump->from };

		add_candidate(&all, from);
		if (closes_loop(sampled, jump->from))
			add_candidate(&looping, from);
	}
	/* A loop is entered once, and goes round many times. */
	if (looping.count)
		all = looping;
	else if (!sampled.index)
		return SKID_CALL;
	else if (is_fallen_into(sampled))
		add_candidate(&all, code_step(sampled, -1));
	if (all.count > 1 && !all.touching_memory)
		return SKID_NO_ACCESS;
	/* Of the two arms of an `if`, the one with an access is far likelier to be slow. */
	if (all.count != 1 && (all.count != 2 || all.touching_memory != 1))
		return SKID_UNKNOWN;
	*cause = all.likeliest;
	return code_instruction(*cause)->flow == FLOW_CALL ? SKID_CALL : SKID_FOUND;
}
