/* Through a link named perf, the lines that programs match take perf's form. */
#pragma once

#include "util/base/text.h"

#include <errno.h>

/* The release whose commands and options perfscope follows. */
#define FOLLOWED_PERF_VERSION "7.3"

static inline bool runs_as_perf(void)
{
	return text_equal(program_invocation_short_name, "perf");
}
