/* The registers that this machine's kernel can sample. Masks are 0 where they are not known. */
#pragma once

#include "util/base/error.h"

/* The general registers, the instruction pointer and the flags: enough to unwind or to decode. */
uint64_t registers_general_mask(void);

/* On arm64 the link register: the caller of a leaf, which a chain of frame pointers skips. */
uint64_t registers_leaf_caller_mask(void);

/* On arm64 SVE's vector length, on which the size of a frame can depend. */
uint64_t registers_vector_length_mask(void);

/* For an option: names separated by commas, or "all". */
MUST_CHECK struct error *parse_registers(void *mask, const char *text);
