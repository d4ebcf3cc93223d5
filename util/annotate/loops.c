/* Jumps within a function, and the loops that they make. */
#include "util/annotate/steps.h"

/* Each jump back costs a pass over what it spans. */
#define LONGEST_LOOP 2048

/*
 * Compilers move rare cases to the end, from where they jump back. So it is a loop only if the code
 * in between leads from the head to the jump.
 */
static bool closes_loop(const struct annotated_instruction *last)
{
	const struct annotated_instruction *head = last->jumps_to;
	bool is_reached[LONGEST_LOOP + 1];

	if (!head || head > last || last - head >= LONGEST_LOOP)
		return false;
	memset(is_reached, 0, (size_t)(last - head + 1));
	is_reached[0] = true;
	for (const struct annotated_instruction *at = head; at < last; at++) {
		const enum asm_flow flow = at->code.flow;

		if (!is_reached[at - head])
			continue;
		/* A jump through a table may lead to any case. */
		if (flow == ASM_JUMP && !at->code.has_target && !at[1].is_jump_target)
			is_reached[at - head + 1] = true;
		if (at->jumps_to && at->jumps_to > at && at->jumps_to <= last)
			is_reached[at->jumps_to - head] = true;
		if (flow != ASM_JUMP && flow != ASM_RETURN)
			is_reached[at - head + 1] = true;
	}
	return is_reached[last - head];
}

static void link_jumps(struct annotation *annotation)
{
	vector_for_each(instruction, &annotation->instructions) {
		const struct asm_line *code = &instruction->code;
		const uint64_t offset = code->target - (code->address - instruction->offset);

		if (!code->has_target || code->flow == ASM_CALL)
			continue;

		struct annotated_instruction *target =
			vector_floor(&annotation->instructions, offset, offset);

		if (target && target->offset == offset) {
			instruction->jumps_to = target;
			target->is_jump_target = true;
		}
	}
}

void annotation_find_loops(struct annotation *annotation)
{
	unsigned depth = 0;

	link_jumps(annotation);
	vector_for_each(instruction, &annotation->instructions) {
		if (closes_loop(instruction))
			instruction->jumps_to->loop_end = instruction;
	}
	vector_for_each(instruction, &annotation->instructions) {
		if (instruction->loop_end) {
			instruction->loop_end->ends_loop = true;
			depth++;
		}
		instruction->loop_depth = depth;
		depth -= instruction->ends_loop;
	}
}
