#include "util/code/loops.h"

#define MOST_IN_TIGHT_LOOP 32

bool loop_around(struct code_point point, struct code_loop *loop)
{
	const struct function_code *function = point.function;
	const struct jump *shortest = NULL;
	uint64_t least = UINT64_MAX;

	vector_for_each(jump, &function->jumps) {
		const uint64_t length =
			function->instructions.items[jump->from].address - jump->target;

		if (jump->target >= function->start &&
		    jump->target <= code_instruction(point)->address && jump->from >= point.index &&
		    length < least) {
			shortest = jump;
			least = length;
		}
	}
	if (!shortest)
		return false;
	*loop = (struct code_loop){ vector_floor(&function->instructions, address,
						 shortest->target),
				    &function->instructions.items[shortest->from] };
	return true;
}

bool loop_is_tight(const struct function_code *function, struct code_loop loop)
{
	if (loop.last - loop.first >= MOST_IN_TIGHT_LOOP)
		return false;
	for (const struct instruction *at = loop.first; at < loop.last; at++) {
		if (at->flow == FLOW_CALL || at->flow == FLOW_JUMP)
			return false;
	}
	/* Compilers move a loop's rarer parts behind it, from where they jump back in. */
	vector_for_each(jump, &function->jumps) {
		if (&function->instructions.items[jump->from] > loop.last &&
		    jump->target > loop.first->address && jump->target <= loop.last->address)
			return false;
	}
	return true;
}

/* The registers of which what an instruction writes is a linear function. */
static uint64_t linear_inputs(const struct instruction *instruction)
{
	const struct operand *operand = &instruction->operand;
	const struct arithmetic *arithmetic = &instruction->arithmetic;

	if (instruction->result_kind == RESULT_SUM ||
	    (instruction->result_kind == RESULT_WIDENED && !instruction->access_size))
		return BIT(operand->base) | BIT(operand->index);
	if (arithmetic->kind == ARITHMETIC_LINEAR || arithmetic->kind == ARITHMETIC_PRODUCT)
		return BIT(arithmetic->base) | BIT(arithmetic->index);
	return 0;
}

/* Those that the loop only adds to. */
static uint64_t counters_of(struct code_loop loop)
{
	uint64_t stepped = 0, replaced = 0;

	for (const struct instruction *at = loop.first; at <= loop.last; at++) {
		const uint64_t base = at->arithmetic.kind ? at->arithmetic.base : at->operand.base;
		const uint64_t own = linear_inputs(at) || at->base_step ? BIT(base) : 0;

		stepped |= at->written & own;
		replaced |= at->written & ~own;
	}
	return stepped & ~replaced;
}

bool access_sweeps(struct code_point access)
{
	const struct instruction *instruction = code_instruction(access);
	struct code_loop loop;

	if (!loop_around(access, &loop))
		return false;

	const uint64_t counters = counters_of(loop);
	uint64_t moving = counters;

	for (const struct instruction *at = loop.first; at < instruction; at++) {
		if (linear_inputs(at) & moving)
			moving |= at->written;
		else
			moving &= ~at->written | counters;
	}
	return moving & (BIT(instruction->operand.base) | BIT(instruction->operand.index));
}

uint64_t access_step(struct code_point access)
{
	const struct operand *operand = &code_instruction(access)->operand;
	struct code_loop loop;

	if (operand->index != REGISTER_NONE && operand->scale > 1)
		return operand->scale;
	if (!loop_around(access, &loop))
		return 0;

	const uint64_t counters = counters_of(loop) & (BIT(operand->base) | BIT(operand->index));

	for (const struct instruction *at = loop.first; at <= loop.last; at++) {
		const uint64_t step =
			at->base_step ? (uint64_t)(int64_t)at->base_step : at->operand.displacement;

		if (at->written & counters)
			return MIN(step, -step);
	}
	return 0;
}
