/* A filter's tests of task, CPU and time, for the pieces of a schedule. */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/scheduler.h"

static inline bool selects_some_tasks(const struct filter *filter)
{
	return filter->pids.list.count || filter->tids.list.count || filter->comms.names.count ||
	       filter->workload;
}

static inline bool selects_everything(const struct filter *filter)
{
	return !selects_some_tasks(filter) && !filter->cpus.list.count && !filter->times.list.count;
}

/* filter_note_no_match(), with the times that the recording spans. */
void selection_note_emptiness(const struct filter *filter, const char *other,
			      const struct scheduler *scheduler);

bool selects_task(const struct filter *filter, const struct sched_task *task,
		  const struct comm *comm);

/* -1, for a CPU that is not known, passes. */
static inline bool selects_cpu(const struct filter *filter, int32_t cpu)
{
	return cpu < 0 || ranges_allow(&filter->cpus, (uint64_t)cpu);
}

/* How much of a span lies within --time. */
static inline uint64_t selected_time(const struct filter *filter, uint64_t start, uint64_t end)
{
	uint64_t total = 0;

	if (!filter->times.list.count)
		return end - start;
	vector_for_each(range, &filter->times.list)
		total += overlap_of(start, end, range->first, range->last);
	return MIN(total, end - start);
}

/* Cuts a span down to its first and last moment within --time. False if it has none. */
static inline bool select_span(const struct filter *filter, uint64_t *start, uint64_t *end)
{
	uint64_t first = UINT64_MAX, last = 0;

	if (!filter->times.list.count)
		return true;
	vector_for_each(range, &filter->times.list) {
		if (range->first > *end || range->last < *start)
			continue;
		first = MIN(first, MAX(*start, range->first));
		last = MAX(last, MIN(*end, range->last));
	}
	if (first > last)
		return false;
	*start = first;
	*end = last;
	return true;
}

/* Every test. The piece passes if any part of it lies within --time. */
bool selects_slice(const struct filter *filter, const struct slice *slice);
bool selects_wait(const struct filter *filter, const struct sched_wait *wait);

/* Either of the two tasks may be the chosen one. */
bool selects_wakeup(const struct filter *filter, const struct wakeup *wakeup);
bool selects_migration(const struct filter *filter, const struct migration *migration);
