#include "util/code/write-back.h"

#define MOST_INSTRUCTIONS_APART 12

/*
 * Unoptimised code computes the address afresh for the store. So the code is run with a hash in
 * place of each unknown value: two addresses come out equal if they were made in the same way.
 */
struct model {
	uint64_t registers[REGISTER_UNSAMPLED + 1];
	uint64_t stores; /* any of them may have changed what a load gives */
};

static void forget(struct model *model, uint64_t registers, uint64_t moment)
{
	for (unsigned number = 0; number < ARRAY_SIZE(model->registers); number++) {
		if (registers & BIT(number))
			model->registers[number] = hash_pair(moment, number);
	}
}

static uint64_t sum_of(const struct model *model, const struct operand *operand)
{
	return model->registers[operand->base] + operand->displacement +
	       model->registers[operand->index] * MAX(operand->scale, 1);
}

static void run(struct model *model, const struct instruction *instruction)
{
	const uint64_t sum = sum_of(model, &instruction->operand);

	model->stores += instruction->stores;
	forget(model, instruction->written & (BIT(REGISTER_NONE) - 1), instruction->address);
	if (instruction->result >= REGISTER_NONE)
		return;
	if (instruction->result_kind == RESULT_SUM)
		model->registers[instruction->result] = sum;
	else if (instruction->result_kind != RESULT_OTHER)
		model->registers[instruction->result] =
			hash_pair(sum, instruction->access_size ? model->stores : UINT64_MAX);
}

static struct code_point start_of_straight_code(struct code_point point)
{
	for (int i = 0; i < MOST_INSTRUCTIONS_APART && point.index; i++) {
		if (code_is_jump_target(point) ||
		    code_instruction(code_step(point, -1))->flow != FLOW_NEXT)
			break;
		point = code_step(point, -1);
	}
	return point;
}

bool access_is_written_back(struct code_point access)
{
	const struct instruction *first = code_instruction(access);
	const struct instruction *next = code_instruction(start_of_straight_code(access));
	const size_t left = access.function->instructions.count - access.index;
	struct model model = { 0 };

	forget(&model, ~BIT(REGISTER_NONE), 0);
	while (next < first)
		run(&model, next++);

	const uint64_t address = sum_of(&model, &first->operand);

	for (; next < first + MIN(left, MOST_INSTRUCTIONS_APART) && next->flow == FLOW_NEXT;
	     next++) {
		if (next->stores && sum_of(&model, &next->operand) == address)
			return true;
		run(&model, next);
	}
	return false;
}
