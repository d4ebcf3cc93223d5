/* What the recorder saw in /proc and in the cgroups while a task waited. */
#pragma once

#include "util/sched/timeline.h"

/* The note of the system call in which the task slept, or NULL. */
const struct task_note *observed_call(const struct timeline *timeline,
				      const struct sched_wait *wait);

/*
 * If a CPU quota explains most of the wait's runnable time, the note of that throttling; otherwise
 * NULL.
 */
const struct task_note *observed_throttling(const struct timeline *timeline,
					    const struct sched_wait *wait);
