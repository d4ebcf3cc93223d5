/* The events that each kind of recording needs. Each function appends them to the requests. */
#pragma once

#include "util/events/request.h"

/* Cycles, as precise as the machine can make them. */
MUST_CHECK struct error *preset_default(struct requests *requests);

/* The stack at which a task leaves its CPU, and the time at which it is back; cpu-clock too if it
 * is alone. */
MUST_CHECK struct error *preset_off_cpu(struct requests *requests,
					struct sampling_options *sampling);

MUST_CHECK struct error *preset_scheduler(struct requests *requests);
