/* Which frames lack a name that the user would miss, and why. */
#pragma once

#include "util/callchain/stacks.h"

enum unnamed_reason {
	UNNAMED_NO_SYMBOL,
	UNNAMED_STRIPPED,
	UNNAMED_MISSING,
	UNNAMED_MISMATCHED,
	UNNAMED_DAMAGED,
	UNNAMED_RESTRICTED,
	UNNAMED_NO_FILE,
	UNNAMED_JIT,
	UNNAMED_GUEST,
	UNNAMED_UNMAPPED,
	UNNAMED_KERNEL_MISSING,
	UNNAMED_KERNEL_MISMATCHED,
	UNNAMED_KERNEL_RESTRICTED,
	UNNAMED_REASON_COUNT,
};

/* `dso` is NULL for an address in no mapping. */
enum unnamed_reason unnamed_reason_of(struct dso *dso);

/* False for the address of an event that samples none. */
static inline bool frame_lacks_name(const struct frame *frame)
{
	return (frame->dso || frame->address) && !frame_symbol(frame);
}

bool frame_is_named(const struct frame *frame, const char *linkage_name);

/* Of the first `depth` frames, how many are left without those that start main() or a thread. */
size_t stack_depth_of_program(const struct stack *stack, size_t depth);

static inline bool dso_is_of_kernel(const struct dso *dso)
{
	return dso && (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE);
}
