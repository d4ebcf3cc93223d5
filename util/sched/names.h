/* Function names: how they are shown, and tests of them. */
#pragma once

#include "util/callchain/frame.h"

#define MOST_SCHEDULER_FRAMES 3

static inline const char *call_function(const struct call *call)
{
	return call->symbol ? symbol_name(call->symbol) : "[unknown]";
}

static inline bool call_is_inlined(const struct call *call)
{
	return call->symbol && call->symbol->inlined;
}

/* What follows the function's name wherever it is shown. */
static inline const char *call_mark(const struct call *call)
{
	return call_is_inlined(call) ? " (inlined)" : "";
}

/* Whether its binary or its function matches, in lists of globs with spaces between them. */
bool call_is_among(const struct call *call, const char *libraries, const char *functions);

/* Whether it is in the C library, or in another that nearly every program has. */
bool call_is_runtime(const struct call *call);

/* Whether it is in a function that every task passes through to leave its CPU. */
bool is_scheduler_frame(const struct frame *frame);

/* Whether the name equals or matches an item of a list of globs, which may be NULL. */
bool name_matches_any(const char *name, const char *globs, char separator);

static inline bool name_is_among(const char *name, const char *globs)
{
	return name_matches_any(name, globs, ' ');
}
