/* The registers that this machine's kernel can sample. Masks are 0 where they are not known. */
#pragma once

#include "util/base/error.h"

/* The general registers, the instruction pointer and the flags: enough to unwind or to decode. */
uint64_t registers_general_mask(void);

/* For an option: names separated by commas, or "all". */
MUST_CHECK struct error *parse_registers(void *mask, const char *text);
