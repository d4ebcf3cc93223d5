/* What arm64's link register adds to a stack. */
#pragma once

#include "util/callchain/resolver.h"
#include "util/callchain/unwind.h"

#define ARM64_LINK_REGISTER 30 /* to both perf and DWARF */

/* False unless a 64-bit arm64 thread's was sampled: no other architecture has that bit. */
static inline bool link_register_of(const struct sample *sample, uint64_t *value)
{
	return sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_64 &&
	       registers_get(&sample->user_registers, ARM64_LINK_REGISTER, value);
}

/* A return address without the bits that pointer authentication may have put in it. */
uint64_t link_without_signature(const struct chain_builder *chain, uint64_t address);

/*
 * Completes a cursor that holds a whole chain of frame pointers. A function without a frame record
 * hides its caller from those, but then its call-frame rule says that the register has it.
 * False if that cannot be told, because the function's binary is missing.
 */
bool link_register_add_caller(struct unwind_rules *rules, unsigned kernel_machine,
			      const struct chain_builder *chain);
