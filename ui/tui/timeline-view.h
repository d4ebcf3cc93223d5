/* The scheduler's timeline in the browser. */
#pragma once

#include "ui/cli/reading.h"
#include "util/profile/filter.h"

/* Opens the browser, reads the recording, and returns when the user leaves. */
MUST_CHECK struct error *browse_timeline(struct reading *reading, const struct filter *filter,
					 const struct stack_options *stack_options);
