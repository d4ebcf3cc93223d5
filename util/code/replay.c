#include "util/code/replay.h"

#define X86_FLAGS_REGISTER 9 /* in a sample; arm64's flags are not sampled */
#define X86_CARRY BIT(0)
#define X86_ZERO BIT(6)
#define X86_SIGN BIT(7)
#define X86_OVERFLOW BIT(11)

struct flags {
	bool are_known;
	bool zero, borrow, sign, overflow;
};

static bool get(const struct register_values *values, unsigned number, uint64_t *value)
{
	if (number == REGISTER_NONE || number == REGISTER_LOAD_BIAS) {
		*value = number == REGISTER_NONE ? 0 : values->load_bias;
		return true;
	}
	if (number >= REPLAY_REGISTERS || !(values->known & BIT(number)))
		return false;
	*value = values->values[number];
	return true;
}

/* A value that is known already stays. */
static void learn(struct register_values *values, unsigned number, uint64_t value)
{
	if (number >= REPLAY_REGISTERS || values->known & BIT(number))
		return;
	values->values[number] = value;
	values->known |= BIT(number);
}

struct register_values values_of_sample(struct code_point sampled, const struct sample *sample)
{
	const struct architecture *architecture = sampled.function->architecture;
	struct register_values values = { .load_bias =
						  sample->ip - code_instruction(sampled)->address };
	uint64_t value;

	for (unsigned number = 0; number < REPLAY_REGISTERS; number++) {
		if (registers_get(&sample->user_registers, architecture->sampled_register(number),
				  &value))
			learn(&values, number, value);
	}
	return values;
}

bool values_sum(const struct register_values *values, const struct operand *operand, uint64_t *sum,
		uint64_t *indexed)
{
	uint64_t base, index;

	if (!get(values, operand->base, &base) || !get(values, operand->index, &index))
		return false;
	if (operand->index_width == INDEX_UNSIGNED_32)
		index = (uint32_t)index;
	else if (operand->index_width == INDEX_SIGNED_32)
		index = (uint64_t)(int64_t)(int32_t)index;
	*indexed = index * MAX(operand->scale, 1);
	*sum = base + *indexed + operand->displacement;
	return true;
}

/* As in `index &= mask`. A result narrower than 32 bits leaves the rest of its register as it was.
 */
static bool kept_result(const struct register_values *values, const struct instruction *instruction,
			uint64_t *result)
{
	const struct control *control = &instruction->control;
	uint64_t left, right;

	if (!control->comparison || !(instruction->written & BIT(control->left)) ||
	    control->size < sizeof(uint32_t) || !get(values, control->left, &left) ||
	    !get(values, control->right, &right))
		return false;
	right += (uint64_t)control->constant;
	*result = control->comparison == COMPARISON_AND ? left & right : left - right;
	if (control->size == sizeof(uint32_t))
		*result = (uint32_t)*result;
	return true;
}

void values_run(struct register_values *values, const struct instruction *instruction)
{
	uint64_t sum = 0, indexed, base = 0, kept = 0;
	const bool keeps = kept_result(values, instruction, &kept);
	const bool has_sum = instruction->result_kind == RESULT_SUM &&
			     values_sum(values, &instruction->operand, &sum, &indexed);
	const bool steps = instruction->base_step && get(values, instruction->operand.base, &base);

	values->known &= ~instruction->written;
	if (has_sum)
		learn(values, instruction->result, sum);
	if (keeps)
		learn(values, instruction->control.left, kept);
	if (steps)
		learn(values, instruction->operand.base,
		      base + (uint64_t)(int64_t)instruction->base_step);
}

/* From after an instruction to before it. A sum gives back its base, if the rest is known. */
static void undo(struct register_values *values, const struct instruction *instruction)
{
	struct operand rest = instruction->operand;
	uint64_t after = 0, added = (uint64_t)(int64_t)instruction->base_step, indexed;
	const bool is_sum = instruction->result_kind == RESULT_SUM;
	const bool has_after =
		(is_sum || added) && get(values, is_sum ? instruction->result : rest.base, &after);

	values->known &= ~instruction->written;
	rest.base = REGISTER_NONE;
	if (has_after && (!is_sum || values_sum(values, &rest, &added, &indexed)))
		learn(values, instruction->operand.base, after - added);
}

struct way_in way_in_ending_with(struct code_point last)
{
	struct way_in way = { .count = 0 };

	do {
		way.steps[way.count++] = code_instruction(last);
	} while (way.count < MOST_STEPS && code_instruction(last)->flow != FLOW_CALL &&
		 code_predecessors(last, &last, 1) == 1);
	return way;
}

static struct flags flags_of_comparison(const struct control *control,
					const struct register_values *values)
{
	uint64_t left, right;

	if (!control->comparison || !get(values, control->left, &left) ||
	    !get(values, control->right, &right))
		return (struct flags){ 0 };

	/* At the top of a word, values of any size have their signs in one place. */
	const unsigned shift = (64 - 8U * control->size) % 64;

	left <<= shift;
	right = (right + (uint64_t)control->constant) << shift;
	if (control->comparison == COMPARISON_AND)
		return (struct flags){ true, !(left & right), false, (left & right) >> 63, false };
	return (struct flags){ true, left == right, left < right, (left - right) >> 63,
			       ((left ^ right) & (left ^ (left - right))) >> 63 };
}

static struct flags flags_of_sample(struct code_point sampled, const struct sample *sample)
{
	uint64_t word;

	if (sampled.function->architecture != &architecture_x86_64 ||
	    !registers_get(&sample->user_registers, X86_FLAGS_REGISTER, &word))
		return (struct flags){ 0 };
	return (struct flags){ true, word & X86_ZERO, word & X86_CARRY, word & X86_SIGN,
			       word & X86_OVERFLOW };
}

static bool is_taken(const struct control *branch, struct flags flags)
{
	const bool less = flags.sign != flags.overflow;
	const bool holds[] = {
		[RELATION_EQUAL] = flags.zero,
		[RELATION_BELOW] = flags.borrow,
		[RELATION_BELOW_OR_EQUAL] = flags.borrow || flags.zero,
		[RELATION_LESS] = less,
		[RELATION_LESS_OR_EQUAL] = less || flags.zero,
		[RELATION_NEGATIVE] = flags.sign,
	};

	return holds[branch->relation] != branch->is_negated;
}

/* What a branch went by: its own comparison, flags that lasted, or the comparison that set them. */
static struct flags flags_at(const struct way_in *way, size_t step, struct flags sampled,
			     const struct register_values *before)
{
	if (way->steps[step]->control.comparison)
		return flags_of_comparison(&way->steps[step]->control, &before[step]);
	for (size_t later = 0; later < step; later++)
		sampled.are_known &= way->steps[later]->control.keeps_flags;
	if (sampled.are_known)
		return sampled;
	while (++step < way->count) {
		if (!way->steps[step]->control.keeps_flags)
			return flags_of_comparison(&way->steps[step]->control, &before[step]);
	}
	return sampled;
}

static void work_out_values(const struct way_in *way, const struct register_values *at_sample,
			    struct register_values *before)
{
	for (size_t step = 0; step < way->count; step++) {
		before[step] = step ? before[step - 1] : *at_sample;
		undo(&before[step], way->steps[step]);
	}
	/* What was overwritten may have been set from a constant, or from a register that lasted.
	 */
	for (size_t step = way->count - 1; step; step--) {
		struct register_values after = before[step];

		values_run(&after, way->steps[step]);
		for (uint64_t left = after.known & ~before[step - 1].known; left;
		     left &= left - 1) {
			const unsigned number = (unsigned)__builtin_ctzll(left);

			learn(&before[step - 1], number, after.values[number]);
		}
	}
}

bool way_in_replay(const struct way_in *way, struct code_point sampled, const struct sample *sample,
		   const struct register_values *at_sample, struct register_values *before)
{
	work_out_values(way, at_sample, before);
	for (size_t step = 0; step < way->count; step++) {
		const struct instruction *branch = way->steps[step];
		const struct instruction *next =
			step ? way->steps[step - 1] : code_instruction(sampled);

		if (!branch->control.relation || branch->target == branch->address + branch->length)
			continue;

		const struct flags flags =
			flags_at(way, step, flags_of_sample(sampled, sample), before);

		if (flags.are_known &&
		    is_taken(&branch->control, flags) != (next->address == branch->target))
			return false;
	}
	return true;
}
