/* Branch records, laid over the code: a run passed every branch before the one that ended it. */
#include "util/annotate/steps.h"

static struct branch_tally *tally_of(struct annotation *annotation,
				     struct annotated_instruction *instruction)
{
	if (!instruction->branch)
		instruction->branch = ARENA_NEW(&annotation->arena, struct branch_tally);
	return instruction->branch;
}

static struct annotated_instruction *starting_at(const struct annotation *annotation,
						 const struct frame *frame)
{
	struct annotated_instruction *found = annotation_instruction_of(annotation, frame);

	return found && annotation->function->start + found->offset == frame->address ? found
										      : NULL;
}

static bool is_straight(const struct annotated_instruction *first,
			const struct annotated_instruction *last)
{
	for (; first && first < last; first++) {
		if (first->code.flow != ASM_NEXT && first->code.flow != ASM_BRANCH)
			return false;
	}
	return first == last;
}

static void add_cycles(struct branch_tally *tally, uint64_t start, const struct branch_run *run)
{
	struct timed_block *found = NULL;

	vector_for_each(block, &tally->blocks)
		found = block->start == start ? block : found;
	found = found ?: vector_add(&tally->blocks);
	found->start = start;
	found->runs += run->timed;
	found->cycles += run->cycles;
}

static void add_run(struct annotation *annotation, const struct branch_run *run)
{
	struct annotated_instruction *last = starting_at(annotation, run->branch);
	struct annotated_instruction *first =
		run->start ? starting_at(annotation, run->start) : NULL;

	/* Interrupts and faults are recorded as branches from any instruction. */
	if (!last || (last->code.flow == ASM_NEXT && last->code.kind != ASM_UNKNOWN)) {
		annotation->broken_runs += run->count;
		return;
	}

	struct branch_tally *tally = tally_of(annotation, last);

	tally->taken += run->count;
	tally->judged += run->judged;
	tally->mispredicted += run->mispredicted;
	if (!is_straight(first, last)) {
		annotation->broken_runs += run->start ? run->count : 0;
		return;
	}
	tally->taken_when_reached += run->count;
	if (run->timed)
		add_cycles(tally, first->code.address, run);
	for (; first <= last; first++) {
		if (first == last || first->code.flow == ASM_BRANCH)
			tally_of(annotation, first)->reached += run->count;
	}
}

static int compare_blocks(const void *left, const void *right)
{
	const struct timed_block *a = left, *b = right;

	return COMPARE(b->runs, a->runs) ?: COMPARE(a->start, b->start);
}

void annotation_count_branches(struct annotation *annotation)
{
	vector_for_each(run, &annotation->function->runs)
		add_run(annotation, *run);
	vector_for_each(instruction, &annotation->instructions) {
		if (instruction->branch)
			vector_sort(&instruction->branch->blocks, compare_blocks);
	}
}
