/* Whose critical path is wanted, and over which time. */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/timeline.h"

struct path_span {
	const struct sched_task *task; /* the path ends in it */
	uint64_t start, end;
	bool is_command; /* the task is the recorded command's */
};

/* By the filter's one thread or process and its one range of time; by default the command's. */
MUST_CHECK struct error *path_span_choose(struct path_span *span, const struct timeline *timeline,
					  const struct filter *filter);

/* The part of the task's life between two times. False if there is none. */
bool path_span_of_task(struct path_span *span, const struct timeline *timeline,
		       const struct sched_task *task, uint64_t from, uint64_t to);

/* The task's first wake-up, if that was its birth. Otherwise its time is 0. */
struct wakeup history_birth(const struct task_history *history);
