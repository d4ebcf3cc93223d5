#include "util/unwind/state.h"

#include <elf.h>

#define ARM64_SAMPLED_PC 32

static const struct unwind_arch x86_64 = {
	EM_X86_64,
	8,
	17,
	.stack_pointer = 7,
	.frame_pointer = 6,
	.return_column = 16,
	.sampled_pc = 8,
	.sampled = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
};

static const struct unwind_arch x86_32 = {
	EM_386,
	4,
	9,
	.stack_pointer = 4,
	.frame_pointer = 5,
	.return_column = 8,
	.sampled_pc = 8,
	.sampled = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
};

static const struct unwind_arch arm64 = {
	EM_AARCH64,
	8,
	32,
	.stack_pointer = 31,
	.frame_pointer = 29,
	.return_column = 30,
	.has_link_register = true,
	.sampled_pc = ARM64_SAMPLED_PC,
	.sampled = { 0,	 1,  2,	 3,  4,	 5,  6,	 7,  8,	 9,  10, 11, 12, 13, 14, 15,
		     16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 },
};

static const struct unwind_arch arm = {
	EM_ARM,
	4,
	16,
	.stack_pointer = 13,
	.frame_pointer = 11,
	.return_column = 14,
	.has_link_register = true,
	.sampled_pc = 15,
	.sampled = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 },
};

const struct unwind_arch *unwind_arch_of(unsigned kernel_machine, const struct registers *sampled)
{
	const bool is_32_bit = sampled->abi == PERF_SAMPLE_REGS_ABI_32;

	/* A recording that lost its features: only arm64 has these registers. */
	if (kernel_machine == EM_NONE)
		kernel_machine = sampled->mask & (BIT(ARM64_SAMPLED_PC) | BIT(arm64.return_column))
					 ? EM_AARCH64
					 : EM_X86_64;
	switch (kernel_machine) {
	case EM_X86_64:
		return is_32_bit ? &x86_32 : &x86_64;
	case EM_386:
		return &x86_32;
	case EM_AARCH64:
		return is_32_bit ? &arm : &arm64;
	case EM_ARM:
		return &arm;
	default:
		return NULL;
	}
}

bool unwind_state_init(struct unwind_state *state, const struct unwind_arch *arch,
		       const struct sample *sample)
{
	const struct registers *sampled = &sample->user_registers;
	uint64_t value;

	*state = (struct unwind_state){ .arch = arch };
	for (unsigned number = 0; number < arch->register_count; number++) {
		if (registers_get(sampled, arch->sampled[number], &value))
			unwind_set(state, number, value);
	}
	if (arch == &arm64)
		registers_get(sampled, ARM64_VECTOR_LENGTH, &state->vector_length);
	state->stack =
		cursor_over(sample->user_stack, sample->user_stack_size, sample->event->swap);
	/* An arm64 kernel gives a 32-bit task's program counter in its own place. */
	return ((arch == &arm && registers_get(sampled, ARM64_SAMPLED_PC, &state->pc) &&
		 state->pc) ||
		registers_get(sampled, arch->sampled_pc, &state->pc)) &&
	       unwind_get(state, arch->stack_pointer, &state->stack_start);
}
