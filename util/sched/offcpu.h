/* sched offcpu: time off the CPU as a profile, in which a period is a nanosecond. */
#pragma once

#include "util/hist/profile.h"
#include "util/sched/scheduler.h"

/*
 * Runs the scheduler, which outlives the profile, and finishes the profile. Its rows belong to two
 * events, "blocked" and "runnable", which this adds to the recording as a group.
 */
MUST_CHECK struct error *offcpu_read(struct profile *profile, struct scheduler *scheduler);
