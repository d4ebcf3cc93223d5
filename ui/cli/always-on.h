/* perf's options that ask for nothing new. They have no --no- form. */
#pragma once

#include "util/base/options.h"

static inline struct error *parse_always_on(void *field UNUSED, const char *argument UNUSED)
{
	return NULL;
}

/* Asks for what perfscope always does. */
#define OPTION_ALWAYS_ON(letter, name, help)                                   \
	{                                                                      \
		(letter), (name), OPTION_CUSTOM, 0, NULL, help " (always so)", \
			.parse = parse_always_on                               \
	}

/* Tells perf how to do its work, and changes no result. The rest are further members of the row. */
#define OPTION_HINT(name, argument, help, ...)                                   \
	{                                                                        \
		0, (name), OPTION_CUSTOM, 0, (argument), "hint, ignored: " help, \
			.parse = parse_always_on, __VA_ARGS__                    \
	}

#define OPTION_ADDR2LINE_HINT OPTION_HINT("addr2line", "PATH", "source lines are read with libdw")
#define OPTION_OBJDUMP_HINT OPTION_HINT("objdump", "PATH", "code is decoded with capstone")
