#include "util/code/nearby.h"

struct last_load {
	uint64_t address, value;
};

bool timer_access_locate(struct timer_access *access, struct code_point sampled,
			 const struct instruction *instruction,
			 const struct register_values *before)
{
	*access = (struct timer_access){
		.code = code_step(sampled, instruction - code_instruction(sampled)),
		.distance = (int64_t)(instruction->address - code_instruction(sampled)->address),
		.writes = instruction->stores,
	};
	if (!values_sum(before, &instruction->operand, &access->address, &access->indexed))
		return false;
	access->address &= sampled.function->architecture->address_bits;
	return true;
}

static bool repeats(const struct timer_access *access, const struct timer_access *earlier)
{
	return access->address == earlier->address && (earlier->writes || !access->writes);
}

void nearby_add(const struct surroundings *around, const struct instruction *instruction,
		const struct register_values *before)
{
	struct timer_result *result = around->result;
	const bool has_awaited = result->outcome == TIMER_ACCESS;
	struct timer_access access;

	if (!instruction->access_size || instruction->flow != FLOW_NEXT ||
	    result->nearby_count == MOST_NEARBY_ACCESSES ||
	    instruction->operand.base == around->sampled.function->architecture->stack_pointer ||
	    !timer_access_locate(&access, around->sampled, instruction, before) ||
	    (has_awaited && repeats(&access, &result->access)))
		return;
	if (!access.writes && (!has_awaited || (access.address ^ result->access.address) >=
						       around->decoder->line_size))
		return;
	for (size_t i = 0; i < result->nearby_count; i++) {
		if (repeats(&access, &result->nearby[i]))
			return;
		if (repeats(&result->nearby[i], &access)) {
			result->nearby[i] = access;
			return;
		}
	}
	result->nearby[result->nearby_count++] = access;
}

/* Whether the awaited load gave another value than at the thread's last sample there. */
static bool loaded_value_changed(const struct surroundings *around,
				 const struct register_values *at_sample)
{
	struct timer_decoder *decoder = around->decoder;
	const struct timer_access *load = &around->result->access;
	const uint64_t loaded = code_instruction(load->code)->written & at_sample->known;
	const uint64_t key = hash_pair(around->thread, (uintptr_t)code_instruction(load->code));
	struct last_load *last = table_get(&decoder->last_loads, key);

	if (!loaded)
		return false;

	const struct last_load now = { load->address, at_sample->values[__builtin_ctzll(loaded)] };
	const bool has_changed = last && last->address == now.address && last->value != now.value;

	if (last)
		*last = now;
	else
		table_add(&decoder->last_loads, key,
			  arena_copy(&decoder->arena, &now, sizeof(now)));
	return has_changed;
}

static bool writes_back(const struct surroundings *around, const struct instruction *instruction,
			const struct register_values *before)
{
	struct timer_access store;

	return instruction->stores && around->result->outcome == TIMER_ACCESS &&
	       timer_access_locate(&store, around->sampled, instruction, before) &&
	       store.address == around->result->access.address;
}

/* A store behind a branch may never be made. One to a value that keeps changing is taken to be. */
void nearby_add_following(const struct surroundings *around,
			  const struct register_values *at_sample)
{
	const struct function_code *function = around->sampled.function;
	const size_t end = MIN(function->instructions.count, around->sampled.index + MOST_STEPS);
	struct register_values values = *at_sample;
	bool is_certain = true;

	for (size_t index = around->sampled.index; index < end; index++) {
		const struct instruction *next = &function->instructions.items[index];

		if (next->flow == FLOW_CALL || next->flow == FLOW_JUMP)
			return;
		is_certain &= next->flow == FLOW_NEXT;
		if (is_certain ||
		    (writes_back(around, next, &values) && loaded_value_changed(around, at_sample)))
			nearby_add(around, next, &values);
		values_run(&values, next);
	}
}
