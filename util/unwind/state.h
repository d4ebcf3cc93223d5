/* A user thread's registers and stack copy, part of the way through unwinding. */
#pragma once

#include "util/data/sample.h"

/* DWARF numbers, which is how the state holds registers. */
#define UNWIND_REGISTERS 32
#define ARM64_VECTOR_LENGTH 46 /* VG, to both perf and DWARF */

struct unwind_arch {
	unsigned machine; /* EM_* */
	uint8_t word_size;
	uint8_t register_count;
	uint8_t stack_pointer, frame_pointer, return_column;
	bool has_link_register;
	uint8_t sampled_pc;		   /* perf's bit for it */
	uint8_t sampled[UNWIND_REGISTERS]; /* perf's bit for each DWARF number */
};

/* `kernel_machine` may be EM_NONE. NULL for an architecture that we cannot unwind. */
const struct unwind_arch *unwind_arch_of(unsigned kernel_machine, const struct registers *sampled);

struct unwind_state {
	const struct unwind_arch *arch;
	uint64_t pc;
	uint64_t values[UNWIND_REGISTERS];
	uint32_t known;
	uint64_t vector_length; /* SVE's, in 8-byte granules; the same in all frames, or 0 */

	struct cursor stack;
	uint64_t stack_start;
	uint64_t wanted; /* the end of the latest read above the copy, or 0 */
};

/* Each step of a walk would else wait for memory, since it tells where the next one reads. */
static inline void unwind_prefetch_stack(const struct sample *sample)
{
	if (sample->user_stack_size)
		prefetch_bytes(sample->user_stack, MIN(sample->user_stack_size, 2 * KIB));
}

/* False if the sample lacks the program counter or the stack pointer. */
bool unwind_state_init(struct unwind_state *state, const struct unwind_arch *arch,
		       const struct sample *sample);

static inline bool unwind_get(const struct unwind_state *state, uint64_t number, uint64_t *value)
{
	if (UNLIKELY(number == ARM64_VECTOR_LENGTH)) {
		*value = state->vector_length;
		return *value;
	}
	if (number >= UNWIND_REGISTERS || !(state->known & BIT(number)))
		return false;
	*value = state->values[number];
	return true;
}

static inline void unwind_set(struct unwind_state *state, unsigned number, uint64_t value)
{
	state->values[number] = state->arch->word_size == 4 ? (uint32_t)value : value;
	state->known |= (uint32_t)BIT(number);
}

/* On one stack, the frame that a signal interrupts lies just above the kernel's signal frame. */
static inline bool unwind_signal_switched_stacks(uint64_t handler_stack, uint64_t interrupted_stack)
{
	const uint64_t largest_signal_frame = 64 * KIB;

	return interrupted_stack - handler_stack > largest_signal_frame;
}

/* Reads a word of the stack copy. */
static inline bool unwind_read(struct unwind_state *state, uint64_t address, uint64_t *value)
{
	struct cursor stack = state->stack;

	if (state->arch->word_size == 4)
		address = (uint32_t)address;
	cursor_take(&stack, address - state->stack_start);
	*value = state->arch->word_size == 4 ? cursor_u32(&stack) : cursor_u64(&stack);
	if (UNLIKELY(stack.overrun) && address >= state->stack_start)
		state->wanted = address + state->arch->word_size;
	return !stack.overrun;
}
