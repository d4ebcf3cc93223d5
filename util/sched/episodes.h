/* A task that wakes on a timer only to sleep again at the same place has never stopped waiting. */
#pragma once

#include "util/sched/sites.h"
#include "util/sched/timeline.h"

/* One wait, or back-to-back sleeps at one place with any preemptions between them. */
struct episode {
	size_t first, last; /* places among the task's waits */
	size_t sleeps;
	uint64_t asleep, runnable;
	/* The first one's start and stack, with the last one's wake-up and end. */
	struct sched_wait wait;
};

/* The episode that begins with this wait. The next begins after its `last`. */
struct episode episode_read(struct sites *sites, const struct task_history *history, size_t first);
