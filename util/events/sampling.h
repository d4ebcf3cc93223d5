/* Completes the attributes of the selected events from the options. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"

/* May append an event that only tracks maps and tasks. */
MUST_CHECK struct error *sampling_configure(struct requests *requests,
					    const struct sampling_options *options,
					    const struct target *target, bool delayed,
					    struct notes *notes);
