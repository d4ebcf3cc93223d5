/* Tests of function names. */
#pragma once

#include "util/base/compiler.h"

#define MOST_SCHEDULER_FRAMES 3

/* Whether it is one that every task passes through to leave its CPU. */
bool is_scheduler_function(const char *name);

/* Whether the name equals or matches an item of a list of globs, which may be NULL. */
bool name_matches_any(const char *name, const char *globs, char separator);

static inline bool name_is_among(const char *name, const char *globs)
{
	return name_matches_any(name, globs, ' ');
}
