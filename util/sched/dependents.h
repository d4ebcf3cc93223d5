/* Whether a task had a request in hand, and who was waiting for it to finish. */
#pragma once

#include "util/sched/sites.h"
#include "util/sched/timeline.h"

/* Whether it is the kind of sleep in which a server waits for its clients. */
bool sleep_is_for_requests(struct sites *sites, const struct sched_wait *wait);

/* Another task's wait for data from this one, as far as it lies within a span. */
struct dependent {
	const struct sched_task *task; /* NULL if there is none */
	uint64_t start, end;
};

/* The longest found among the tasks that it woke before its waits `first` to `last`, or soon after.
 */
struct dependent dependent_find(const struct timeline *timeline, struct sites *sites,
				const struct task_history *history, size_t first, size_t last,
				uint64_t from, uint64_t to);
