/* sched offcpu: time off the CPU, by the stack at which it began. */
#pragma once

#include "util/profile/profile.h"
#include "util/sched/scheduler.h"

/* Leaves NULL if the waits are to come from the samples of 'perf record --off-cpu' instead. */
MUST_CHECK struct error *offcpu_create_scheduler(struct session *session,
						 struct scheduler **scheduler);

/*
 * Fills and finishes a profile, with the samples too if it has metrics for them. The scheduler, if
 * any, owns some of its comms. `runnable` may be NULL, or the same metric as `blocked`.
 */
MUST_CHECK struct error *offcpu_read(struct profile *profile, struct scheduler *scheduler,
				     struct metric *blocked, struct metric *runnable);
