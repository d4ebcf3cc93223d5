#include "util/code/type-state.h"

/* Linux maps nothing below this. */
#define LOWEST_ADDRESS 0x10000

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
		} else if (state->spill_count < MOST_SPILLS) {
			state->spills[state->spill_count++] = *added;
			has_changed = true;
		}
	}
	return has_changed;
}

static struct value value_of(const struct type_state *state, unsigned number)
{
	if (number < CALL_FRAME_REGISTER)
		return state->registers[number];
	if (number == CALL_FRAME_REGISTER || number == REGISTER_LOAD_BIAS)
		return (struct value){ .kind = number == CALL_FRAME_REGISTER ? VALUE_FRAME
									     : VALUE_STATIC };
	return number == REGISTER_NONE ? (struct value){ 0 } : VALUE_UNKNOWN;
}

static bool holds_here(const struct variable_hint *hint, const struct type_step *step)
{
	return hint->start <= step->instruction->address && step->instruction->address < hint->end;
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

		if (hint->dwarf_register < CALL_FRAME_REGISTER && holds_here(hint, step) &&
		    !(hint->in_memory &&
		      (hint->piece_size ||
		       hint->dwarf_register == step->function->architecture->stack_pointer)) &&
		    says_more(&hint->pointer, &state->registers[hint->dwarf_register]))
			state->registers[hint->dwarf_register] = hint->pointer;
	}
}

static struct value sum_of(const struct type_step *step, struct value base, struct value index,
			   int64_t multiplier)
{
	struct value added = { .offset = step->instruction->operand.displacement };
	const struct value sum = value_sum(base, index, multiplier);

	if (step->has_fixed_addresses && sum.kind == VALUE_NUMBER &&
	    added.offset >= LOWEST_ADDRESS &&
	    object_of_static(step->kinds, step->function->dso, added.offset, &(uint64_t){ 0 }))
		added.kind = VALUE_STATIC;
	return value_sum(sum, added, 1);
}

static struct value address_of(const struct type_state *state, const struct type_step *step)
{
	const struct operand *operand = &step->instruction->operand;

	return sum_of(step, value_of(state, operand->base), value_of(state, operand->index),
		      MAX(operand->scale, 1));
}

static const struct placement *place(const struct type_step *step, const struct value *pointer,
				     unsigned size)
{
	return object_place(step->kinds, pointer->object, (int64_t)pointer->offset,
			    value_stride(pointer), size);
}

/* Several may fit, as when a method of a member is inlined. The largest is taken. */
struct object_choice {
	const struct type_step *step;
	unsigned size;
	struct value best;
	uint64_t best_rank;
};

static void consider(struct object_choice *choice, struct value candidate)
{
	if (candidate.kind != VALUE_POINTER)
		return;

	const struct placement *placement = place(choice->step, &candidate, choice->size);
	const uint64_t rank = placement->is_found && !placement->is_past_end
				      ? 2 + candidate.object->size
				      : UINT64_C(1) + placement->is_found;

	if (rank > choice->best_rank) {
		choice->best = candidate;
		choice->best_rank = rank;
	}
}

static void consider_in_memory(struct object_choice *choice, const struct variable_hint *hint,
			       struct value candidate)
{
	if (candidate.offset - hint->piece_start < (hint->piece_size ?: hint->pointer.object->size))
		consider(choice, candidate);
}

/* `skipped` bytes after the operand, an access has `size` bytes. */
static struct value find_object(const struct type_state *state, const struct type_step *step,
				bool with_index, unsigned skipped, unsigned size)
{
	const struct operand *operand = &step->instruction->operand;
	const struct value base = value_of(state, operand->base);
	const struct value index = value_of(state, with_index ? operand->index : REGISTER_NONE);
	const int64_t scale = MAX(operand->scale, 1);
	struct value address = sum_of(step, base, index, scale), candidate;

	address.offset += skipped;
	if (address.kind == VALUE_STATIC) {
		address.object = object_of_static(step->kinds, step->function->dso, address.offset,
						  &address.offset);
		address.kind = address.object ? VALUE_POINTER : VALUE_NUMBER;
	}

	struct object_choice choice = { step, size, address };

	consider(&choice, address);
	vector_for_each(slot, &step->hints->list) {
		const struct variable_hint *hint = *slot;

		if (!holds_here(hint, step))
			continue;

		const struct value anchor = value_of(state, hint->dwarf_register);

		if (hint->dwarf_register == operand->base) {
			candidate = sum_of(step, hint->pointer, index, scale);
			candidate.offset += skipped;
		} else if (hint->in_memory && address.kind == VALUE_FRAME &&
			   anchor.kind == VALUE_FRAME && !anchor.stride) {
			candidate = hint->pointer;
			candidate.offset += address.offset - anchor.offset;
			candidate.stride = address.stride;
		} else {
			continue;
		}
		if (hint->in_memory)
			consider_in_memory(&choice, hint, candidate);
		else
			consider(&choice, candidate);
	}
	/* That it is on the stack says more than a type that does not fit. */
	return choice.best_rank <= 2 && address.kind == VALUE_FRAME ? address : choice.best;
}

struct value type_state_operand(const struct type_state *state, const struct type_step *step,
				bool with_index)
{
	return find_object(state, step, with_index, 0, step->instruction->access_size);
}

/* The word that is `skipped` bytes after the operand. */
static struct value load(struct type_state *state, const struct type_step *step, unsigned skipped)
{
	const struct value address = address_of(state, step);
	const struct value holder = find_object(state, step, true, skipped, sizeof(uint64_t));
	const struct spill *spill = address.kind == VALUE_FRAME && !address.stride
					    ? spill_at(state, address.offset + skipped)
					    : NULL;
	struct value value = VALUE_UNKNOWN;

	if (holder.kind == VALUE_POINTER)
		value = value_pointer(place(step, &holder, sizeof(uint64_t))->pointee, 0);
	if (value.kind != VALUE_POINTER && spill)
		value = spill->value;
	value.unknown = 0;
	return value;
}

static void store(struct type_state *state, const struct type_step *step)
{
	const struct instruction *instruction = step->instruction;
	const struct value address = address_of(state, step);
	unsigned kept = 0;

	if (address.kind != VALUE_FRAME || address.stride)
		return;
	for (unsigned i = 0; i < state->spill_count; i++) {
		if (state->spills[i].offset - address.offset >= instruction->access_size &&
		    address.offset - state->spills[i].offset >= sizeof(uint64_t))
			state->spills[kept++] = state->spills[i];
	}
	state->spill_count = kept;
	for (unsigned i = 0; i < instruction->moved_count && state->spill_count < MOST_SPILLS;
	     i++) {
		const struct value value = value_of(state, instruction->moved[i]);

		if (value.kind != VALUE_NUMBER)
			state->spills[state->spill_count++] =
				(struct spill){ address.offset + i * sizeof(uint64_t), value };
	}
}

static struct value calculate(const struct type_state *state, const struct type_step *step)
{
	const struct arithmetic *arithmetic = &step->instruction->arithmetic;
	struct value base = value_of(state, arithmetic->base);
	const struct value index = value_of(state, arithmetic->index);

	if (arithmetic->kind == ARITHMETIC_LINEAR)
		return sum_of(step, base, index, arithmetic->multiplier);
	if (arithmetic->kind == ARITHMETIC_EITHER) {
		value_merge(step->kinds, step->function->dso, &base, index);
		return base;
	}

	const struct value factor = value_of(state, (unsigned)arithmetic->multiplier);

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
	const struct value base = value_of(state, instruction->operand.base);
	struct value moved = value_of(state, stepped);

	moved.offset += (uint64_t)(int64_t)(instruction->base_step + instruction->stack_step);
	if (moves_stack || instruction->base_step)
		change(changes, stepped, moved);
	for (unsigned i = 0; !instruction->stores && i < instruction->moved_count; i++)
		change(changes, instruction->moved[i], load(state, step, i * sizeof(uint64_t)));
	if (instruction->result_kind == RESULT_SUM)
		change(changes, instruction->result, address_of(state, step));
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
