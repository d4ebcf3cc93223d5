#include "util/code/type-operand.h"

/* Linux maps nothing below this. */
#define LOWEST_ADDRESS 0x10000

struct value operand_register(const struct type_state *state, unsigned number)
{
	if (number < CALL_FRAME_REGISTER)
		return state->registers[number];
	if (number == CALL_FRAME_REGISTER || number == REGISTER_LOAD_BIAS)
		return (struct value){ .kind = number == CALL_FRAME_REGISTER ? VALUE_FRAME
									     : VALUE_STATIC };
	return number == REGISTER_NONE ? (struct value){ 0 } : VALUE_UNKNOWN;
}

bool hint_holds_here(const struct variable_hint *hint, const struct type_step *step)
{
	return hint->start <= step->instruction->address && step->instruction->address < hint->end;
}

struct value operand_sum(const struct type_step *step, struct value base, struct value index,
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

struct value operand_address(const struct type_state *state, const struct type_step *step)
{
	const struct operand *operand = &step->instruction->operand;

	return operand_sum(step, operand_register(state, operand->base),
			   operand_register(state, operand->index), MAX(operand->scale, 1));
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

/* A variable is said to be in its place on the stack only after the store that puts it there. */
static bool is_being_stored(const struct variable_hint *hint, const struct type_step *step)
{
	const struct instruction *instruction = step->instruction;

	return hint->in_memory && instruction->stores && !instruction->written &&
	       hint->start == instruction->address + instruction->length;
}

/* `skipped` bytes after the operand, an access has `size` bytes. */
static struct value find_object(const struct type_state *state, const struct type_step *step,
				bool with_index, unsigned skipped, unsigned size)
{
	const struct operand *operand = &step->instruction->operand;
	const struct value base = operand_register(state, operand->base);
	const struct value index =
		operand_register(state, with_index ? operand->index : REGISTER_NONE);
	const int64_t scale = MAX(operand->scale, 1);
	struct value address = operand_sum(step, base, index, scale), candidate;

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

		if (hint->is_value || !(hint_holds_here(hint, step) || is_being_stored(hint, step)))
			continue;

		const struct value anchor = operand_register(state, hint->dwarf_register);

		if (hint->dwarf_register == operand->base) {
			candidate = operand_sum(step, hint->pointer, index, scale);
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

static const struct spill *spill_of(const struct type_state *state, struct value address,
				    unsigned skipped)
{
	for (unsigned i = 0;
	     address.kind == VALUE_FRAME && !address.stride && i < state->spill_count; i++) {
		if (state->spills[i].offset == address.offset + skipped)
			return &state->spills[i];
	}
	return NULL;
}

const struct object_kind *operand_stored_variable(const struct type_step *step, unsigned place)
{
	const struct instruction *instruction = step->instruction;

	if (place >= instruction->moved_count && !instruction->stores_part)
		return NULL;
	vector_for_each(hint, &step->hints->list) {
		if ((*hint)->is_value && (*hint)->dwarf_register == instruction->moved[place] &&
		    hint_holds_here(*hint, step))
			return (*hint)->pointer.object;
	}
	return NULL;
}

struct value operand_object(const struct type_state *state, const struct type_step *step,
			    bool with_index)
{
	const struct value found =
		find_object(state, step, with_index, 0, step->instruction->access_size);
	const struct spill *spill = spill_of(state, found, 0);
	const struct object_kind *variable = step->instruction->stores
						     ? operand_stored_variable(step, 0)
					     : spill ? spill->variable
						     : NULL;

	/* Debug info often leaves a variable in its register while a copy is on the stack. */
	if (found.kind == VALUE_FRAME && !found.stride && variable &&
	    variable->size == step->instruction->access_size)
		return value_pointer(variable, 0);
	return found;
}

struct value operand_load(const struct type_state *state, const struct type_step *step,
			  unsigned skipped)
{
	const struct value address = operand_address(state, step);
	const struct value holder = find_object(state, step, true, skipped, sizeof(uint64_t));
	const struct spill *spill = spill_of(state, address, skipped);
	struct value value = VALUE_UNKNOWN;

	if (holder.kind == VALUE_POINTER)
		value = value_pointer(place(step, &holder, sizeof(uint64_t))->pointee, 0);
	if (value.kind != VALUE_POINTER && spill)
		value = spill->value;
	value.unknown = 0;
	return value;
}
