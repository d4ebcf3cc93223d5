/* The events that each kind of recording needs. Each function appends them to the requests. */
#pragma once

#include "util/events/request.h"

/* Cycles, as precise as the machine can make them. */
MUST_CHECK struct error *preset_default(struct requests *requests);

/* A leaving task's stack, and the time when it is back; also cpu-clock, if nothing else is set. */
MUST_CHECK struct error *preset_off_cpu(struct requests *requests,
					struct sampling_options *sampling);

MUST_CHECK struct error *preset_scheduler(struct requests *requests);

/* The same with a slow timer, and without the many charges of run time, which show stolen time. */
MUST_CHECK struct error *preset_scheduler_waits(struct requests *requests);

/* For configured requests. perf 6.1's timehist shows no stacks unless every event has the field. */
void preset_empty_stacks(struct requests *requests);

/* With stacks, a slow timer that shows what running tasks do. */
MUST_CHECK struct error *preset_scheduler_timer(struct requests *requests,
						const struct sampling_options *sampling);
