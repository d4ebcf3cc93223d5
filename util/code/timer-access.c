#include "util/code/timer-access.h"

#include "util/code/write-back.h"

#define MOST_INSTRUCTIONS_APART 8

const char *timer_outcome_text(enum timer_outcome outcome)
{
	static const char *const texts[] = {
		[TIMER_ACCESS] = "after a memory access",
		[TIMER_NO_ACCESS] = "after no memory access",
		[TIMER_KERNEL] = "in the kernel",
		[TIMER_CODE_MISSING] = "without a binary to decode",
		[TIMER_UNDECODABLE] = "in undecodable code",
		[TIMER_JUMP_TARGET] = "at a jump target",
		[TIMER_REGISTER_OVERWRITTEN] = "with a register overwritten",
		[TIMER_REGISTER_UNSAMPLED] = "with a register not sampled",
	};

	return texts[outcome];
}

/*
 * An access that overwrote its base, or an unscaled index, may have got it just before, from a
 * constant or from a register that survives. Rewrites the operand in those terms.
 */
static bool undo_overwrite(struct code_point point, struct operand *operand)
{
	uint64_t overwritten = code_instruction(point)->written;

	if ((overwritten & BIT(operand->index)) && operand->scale == 1 &&
	    operand->index_width == INDEX_WHOLE) {
		operand->base = code_instruction(point)->operand.index;
		operand->index = code_instruction(point)->operand.base;
	}
	if (overwritten & BIT(operand->index))
		return false;
	for (int i = 0; i < MOST_INSTRUCTIONS_APART && (overwritten & BIT(operand->base)); i++) {
		if (!point.index || code_is_jump_target(point))
			return false;
		point = code_step(point, -1);

		const struct instruction *earlier = code_instruction(point);

		if (earlier->flow == FLOW_JUMP)
			return false;
		if (earlier->written & BIT(operand->base)) {
			if (earlier->result_kind != RESULT_SUM ||
			    earlier->operand.index != REGISTER_NONE)
				return false;
			operand->base = earlier->operand.base;
			operand->displacement += earlier->operand.displacement;
		}
		overwritten |= earlier->written;
	}
	return !(overwritten & BIT(operand->base));
}

static enum timer_outcome describe_site(struct code_point sampled, struct timer_site *site)
{
	const struct instruction *next = code_instruction(sampled);

	if (next->flow == FLOW_JUMP && next->target)
		site->jump_distance = next->target - next->address;
	if (!sampled.index)
		return TIMER_NO_ACCESS;

	const struct code_point point = code_step(sampled, -1);
	const struct instruction *access = code_instruction(point);

	if (!access->access_size || access->flow != FLOW_NEXT)
		return TIMER_NO_ACCESS;
	site->reached_by = code_reached_by(sampled);
	if (site->reached_by == REACHED_OTHERWISE)
		return TIMER_JUMP_TARGET;
	site->operand = access->operand;
	if (access->base_step)
		site->operand.displacement -= (uint64_t)(int64_t)access->base_step;
	else if (!undo_overwrite(point, &site->operand))
		return TIMER_REGISTER_OVERWRITTEN;
	site->keeps_index = site->operand.index == access->operand.index;
	site->writes = access_is_written_back(point);
	site->size = access->access_size;
	site->length = access->length;
	site->architecture = point.function->architecture;
	site->sampled_elf_address = next->address;
	return TIMER_ACCESS;
}

struct timer_site timer_site_at(struct code_cache *code, const struct frame *sampled)
{
	struct timer_site site = { .outcome = TIMER_KERNEL };
	struct code_point point;

	if (sampled->mode != MODE_USER)
		return site;
	switch (code_find(code, sampled, &point)) {
	case CODE_FOUND:
		site.outcome = describe_site(point, &site);
		break;
	case CODE_MISSING:
		site.outcome = TIMER_CODE_MISSING;
		break;
	case CODE_UNDECODABLE:
		site.outcome = TIMER_UNDECODABLE;
		break;
	}
	return site;
}

static bool read_register(const struct timer_site *site, const struct sample *sample,
			  unsigned number, uint64_t *value)
{
	switch (number) {
	case REGISTER_NONE:
		*value = 0;
		return true;
	case REGISTER_LOAD_BIAS:
		*value = sample->ip - site->sampled_elf_address;
		return true;
	case REGISTER_UNSAMPLED:
		return false;
	default:
		return registers_get(&sample->user_registers,
				     site->architecture->sampled_register(number), value);
	}
}

enum timer_outcome timer_site_access(const struct timer_site *site, const struct sample *sample,
				     struct timer_access *access)
{
	const struct operand *operand = &site->operand;
	uint64_t base, index;

	if (site->outcome != TIMER_ACCESS)
		return site->outcome;
	if (!read_register(site, sample, operand->base, &base) ||
	    !read_register(site, sample, operand->index, &index))
		return TIMER_REGISTER_UNSAMPLED;
	if (operand->index_width == INDEX_UNSIGNED_32)
		index = (uint32_t)index;
	else if (operand->index_width == INDEX_SIGNED_32)
		index = (uint64_t)(int64_t)(int32_t)index;
	access->indexed = index * operand->scale;
	access->address =
		(base + access->indexed + operand->displacement) & site->architecture->address_bits;
	return TIMER_ACCESS;
}
