#include "util/unwind/expression.h"

#include <dwarf.h>

#define STACK_DEPTH 16

struct evaluation {
	struct unwind_state *state;
	uint64_t cfa;
	uint64_t stack[STACK_DEPTH];
	size_t depth;
	bool failed;
};

static void push(struct evaluation *machine, uint64_t value)
{
	if (machine->depth < STACK_DEPTH)
		machine->stack[machine->depth++] = value;
	else
		machine->failed = true;
}

static uint64_t pop(struct evaluation *machine)
{
	machine->failed |= !machine->depth;
	return machine->depth ? machine->stack[--machine->depth] : 0;
}

static void push_register(struct evaluation *machine, uint64_t number, uint64_t offset)
{
	uint64_t value = 0;

	machine->failed |= !unwind_get(machine->state, number, &value);
	push(machine, value + offset);
}

static uint64_t combine(struct evaluation *machine, uint8_t operation)
{
	const uint64_t b = pop(machine), a = pop(machine);

	switch (operation) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_ge:
		return (int64_t)a >= (int64_t)b;
	case DW_OP_lt:
		return (int64_t)a < (int64_t)b;
	default:
		machine->failed = true;
		return 0;
	}
}

static void perform(struct evaluation *machine, const Dwarf_Op *op)
{
	uint64_t value;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(machine, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(machine, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(machine, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(machine, op->number, op->number2);
		break;
	case DW_OP_regx:
		push_register(machine, op->number, 0);
		break;
	case DW_OP_call_frame_cfa:
		push(machine, machine->cfa);
		break;
	case DW_OP_plus_uconst:
		push(machine, pop(machine) + op->number);
		break;
	case DW_OP_deref:
		machine->failed |= !unwind_read(machine->state, pop(machine), &value);
		push(machine, value);
		break;
	case DW_OP_drop:
		pop(machine);
		break;
	case DW_OP_stack_value:
		break;
	default:
		push(machine, combine(machine, op->atom));
	}
}

bool unwind_evaluate(const struct unwind_expression *expression, struct unwind_state *state,
		     uint64_t cfa, uint64_t *result)
{
	struct evaluation machine = { .state = state, .cfa = cfa };

	for (size_t i = 0; i < expression->count && !machine.failed; i++)
		perform(&machine, &expression->ops[i]);
	*result = pop(&machine);
	return !machine.failed;
}
