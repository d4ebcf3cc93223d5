/*
 * Walks over the slices or waits within a span of time, at a bounded cost. If there are more than
 * `most`, it visits those at `most` evenly spaced moments instead, and the times are estimates.
 */
#pragma once

#include "util/sched/timeline.h"

#define EXACTLY SIZE_MAX

struct span_walk {
	uint64_t from, to;
	size_t next, end; /* places in the list; or probes made and to make */
	bool is_estimate;
};

struct span_walk slices_walk(const struct slices *slices, uint64_t from, uint64_t to, size_t most);
struct span_walk waits_walk(const struct task_history *history, uint64_t from, uint64_t to,
			    size_t most);

/* `time` is how much of the span the slice stands for. */
bool slices_next(const struct slices *slices, struct span_walk *walk, struct slice *slice,
		 uint64_t *time);

/* A wait, and how much of the span each of its parts stands for. */
struct wait_share {
	struct sched_wait wait;
	uint64_t asleep, runnable;
};

bool waits_next(const struct task_history *history, struct span_walk *walk,
		struct wait_share *share);

/* False if the task was not known to wait, or to run, at that time. */
bool history_wait_at(const struct task_history *history, uint64_t time, struct sched_wait *wait);
bool slices_at_time(const struct slices *slices, uint64_t time, struct slice *slice);

/* The middle of one of `count` equal parts of a span. */
static inline uint64_t span_probe(uint64_t from, uint64_t to, size_t part, size_t count)
{
	return from + (to - from) / count * part + (to - from) / count / 2;
}
