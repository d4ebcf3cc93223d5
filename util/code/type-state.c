#include "util/code/type-state.h"

#include "util/code/type-operand.h"

void type_state_init(struct type_state *state)
{
	state->spill_count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(state->registers); i++)
		state->registers[i] = VALUE_UNKNOWN;
}

void type_state_enter(struct type_state *state)
{
	state->last_unknown = 0;
	for (size_t i = 0; i < ARRAY_SIZE(state->registers); i++)
		state->registers[i].unknown = ++state->last_unknown;
}

static struct spill *spill_at(struct type_state *state, uint64_t offset)
{
	for (unsigned i = 0; i < state->spill_count; i++) {
		if (state->spills[i].offset == offset)
			return &state->spills[i];
	}
	return NULL;
}

bool type_state_merge(struct object_kinds *kinds, struct dso *dso, struct type_state *state,
		      const struct type_state *other)
{
	bool has_changed = false;

	for (size_t i = 0; i < ARRAY_SIZE(state->registers); i++)
		has_changed |= value_merge(kinds, dso, &state->registers[i], other->registers[i]);
	for (const struct spill *added = other->spills; added < other->spills + other->spill_count;
	     added++) {
		struct spill *spill = spill_at(state, added->offset);

		if (spill) {
			has_changed |= value_merge(kinds, dso, &spill->value, added->value);
			has_changed |= spill->variable && spill->variable != added->variable;
			if (spill->variable != added->variable)
				spill->variable = NULL;
		} else if (state->spill_count < MOST_SPILLS) {
			state->spills[state->spill_count++] = *added;
			has_changed = true;
		}
	}
	return has_changed;
}

/* A pointer to a member, or one that was cast, says less than that to the whole. */
static bool says_more(const struct value *hinted, const struct value *known)
{
	if (known->kind != VALUE_POINTER)
		return known->kind == VALUE_NUMBER || known->kind == VALUE_CONFLICT;

	const uint64_t size = known->object->size;
	const uint64_t start = known->offset - hinted->offset;

	if (hinted->object->size > size ||
	    (hinted->object->size == size && hinted->object->has_members &&
	     !known->object->has_members))
		return true;
	if (hinted->offset)
		return false;
	if (known->stride)
		return value_stride(known) % size != 0;
	return start > size - hinted->object->size;
}

void type_state_learn(struct type_state *state, const struct type_step *step)
{
	if (step->frame)
		state->registers[step->frame->dwarf_register] =
			(struct value){ .offset = -step->frame->offset, .kind = VALUE_FRAME };
	vector_for_each(slot, &step->hints->list) {
		const struct variable_hint *hint = *slot;

		if (!hint->is_value && hint->dwarf_register < CALL_FRAME_REGISTER &&
		    hint_holds_here(hint, step) &&
		    !(hint->in_memory &&
		      (hint->piece_size ||
		       hint->dwarf_register == step->function->architecture->stack_pointer)) &&
		    says_more(&hint->pointer, &state->registers[hint->dwarf_register]))
			state->registers[hint->dwarf_register] = hint->pointer;
	}
}

static uint64_t spill_size(const struct spill *spill)
{
	return spill->variable ? spill->variable->size : sizeof(uint64_t);
}

static void store(struct type_state *state, const struct type_step *step)
{
	const struct instruction *instruction = step->instruction;
	const struct value address = operand_address(state, step);
	const unsigned count = instruction->stores_part ? 1 : instruction->moved_count;
	unsigned kept = 0;

	if (address.kind != VALUE_FRAME || address.stride)
		return;
	for (unsigned i = 0; i < state->spill_count; i++) {
		if (state->spills[i].offset - address.offset >= instruction->access_size &&
		    address.offset - state->spills[i].offset >= spill_size(&state->spills[i]))
			state->spills[kept++] = state->spills[i];
	}
	state->spill_count = kept;
	for (unsigned i = 0; i < count && state->spill_count < MOST_SPILLS; i++) {
		const struct value value = instruction->stores_part
						   ? VALUE_UNKNOWN
						   : operand_register(state, instruction->moved[i]);
		const struct object_kind *variable = operand_stored_variable(step, i);

		if (value.kind != VALUE_NUMBER || variable)
			state->spills[state->spill_count++] =
				(struct spill){ address.offset + i * sizeof(uint64_t), value,
						variable };
	}
}

static struct value calculate(const struct type_state *state, const struct type_step *step)
{
	const struct arithmetic *arithmetic = &step->instruction->arithmetic;
	struct value base = operand_register(state, arithmetic->base);
	const struct value index = operand_register(state, arithmetic->index);

	/* An access has its own use for the displacement. */
	if (step->instruction->access_size)
		return value_sum(base, index, arithmetic->multiplier);
	if (arithmetic->kind == ARITHMETIC_LINEAR)
		return operand_sum(step, base, index, arithmetic->multiplier);
	if (arithmetic->kind == ARITHMETIC_EITHER) {
		value_merge(step->kinds, step->function->dso, &base, index);
		return base;
	}

	const struct value factor = operand_register(state, (unsigned)arithmetic->multiplier);

	if (value_is_constant(&factor))
		return value_sum(base, index, (int32_t)factor.offset);
	if (value_is_constant(&index))
		return value_sum(base, factor, (int32_t)index.offset);
	return value_sum(base, VALUE_UNKNOWN, 1);
}

struct register_changes {
	struct {
		unsigned number;
		struct value value;
	} list[4];
	unsigned count;
};

static void change(struct register_changes *changes, unsigned number, struct value value)
{
	changes->list[changes->count].number = number;
	changes->list[changes->count++].value = value;
}

static void find_changes(struct type_state *state, const struct type_step *step,
			 struct register_changes *changes)
{
	const struct instruction *instruction = step->instruction;
	const struct architecture *architecture = step->function->architecture;
	const bool moves_stack = instruction->stack_step || instruction->flow == FLOW_CALL;
	const unsigned stepped =
		moves_stack ? architecture->stack_pointer : instruction->operand.base;
	const struct value base = operand_register(state, instruction->operand.base);
	struct value moved = operand_register(state, stepped);

	moved.offset += (uint64_t)(int64_t)(instruction->base_step + instruction->stack_step);
	if (moves_stack || instruction->base_step)
		change(changes, stepped, moved);
	for (unsigned i = 0; !instruction->stores && i < instruction->moved_count; i++)
		change(changes, instruction->moved[i],
		       operand_load(state, step, i * sizeof(uint64_t)));
	if (instruction->result_kind == RESULT_SUM)
		change(changes, instruction->result, operand_address(state, step));
	else if (instruction->result_kind == RESULT_WIDENED && !instruction->access_size &&
		 base.kind == VALUE_NUMBER && base.stride)
		change(changes, instruction->result, base);
	else if (instruction->arithmetic.kind)
		change(changes, instruction->arithmetic.result, calculate(state, step));
	else if (instruction->flow == FLOW_CALL && instruction->callee)
		change(changes, architecture->returned,
		       value_pointer(object_returned(step->kinds, step->function->dso,
						     instruction->callee),
				     0));
}

void type_state_run(struct type_state *state, const struct type_step *step)
{
	struct register_changes changes = { .count = 0 };

	if (step->instruction->stores)
		store(state, step);
	find_changes(state, step, &changes);
	for (unsigned number = 0; number < CALL_FRAME_REGISTER; number++) {
		if (step->instruction->written & BIT(number))
			state->registers[number] =
				(struct value){ .stride = 1, .unknown = ++state->last_unknown };
	}
	for (unsigned i = 0; i < changes.count; i++) {
		struct value value = changes.list[i].value;

		value.unknown = value.unknown ?: ++state->last_unknown;
		if (changes.list[i].number < CALL_FRAME_REGISTER)
			state->registers[changes.list[i].number] = value;
	}
}
