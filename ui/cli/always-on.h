/* Options with which perf is asked for what perfscope always does. They have no --no- form. */
#pragma once

#include "util/base/options.h"

static inline struct error *parse_always_on(void *field UNUSED, const char *argument UNUSED)
{
	return NULL;
}

#define OPTION_ALWAYS_ON(letter, name, help)                                   \
	{                                                                      \
		(letter), (name), OPTION_CUSTOM, 0, NULL, help " (always so)", \
			.parse = parse_always_on                               \
	}
