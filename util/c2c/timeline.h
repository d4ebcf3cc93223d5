/* A timer's samples in time order, for what cannot be seen one line at a time. */
#pragma once

#include "util/base/vector.h"

/* A thread may miss a line in a few samples running, and timers are a little late. */
#define OVERLAP_HALF_PERIODS 9

struct tick {
	uint64_t time;
	const struct instruction *sampled; /* NULL if the code is not known */
};

/* One access of one sample. */
struct visit {
	struct c2c_use *use;
	uint64_t time;
	size_t previous; /* the number of its line's previous one; 0 for none */
	int32_t cpu;
	bool overlaps; /* with another thread's, on its line */
};

struct visits {
	VECTOR(const struct visit *) list;
};

/* A zeroed one is empty. */
struct timer_timeline {
	VECTOR(struct tick) ticks;
	VECTOR(struct visit) visits;
	uint64_t period; /* the latest sample's */
};

static inline void timer_timeline_deinit(struct timer_timeline *timeline)
{
	vector_deinit(&timeline->ticks);
	vector_deinit(&timeline->visits);
}

static inline void timeline_add_tick(struct timer_timeline *timeline, struct tick tick,
				     uint64_t period)
{
	vector_push(&timeline->ticks, tick);
	timeline->period = period;
}

/* Visits are numbered from 1. NULL for 0. */
static inline struct visit *timeline_visit(const struct timer_timeline *timeline, size_t number)
{
	return number ? &timeline->visits.items[number - 1] : NULL;
}

/* A recording may not say which CPU a sample is from. */
static inline bool may_be_other_cpu(int32_t cpu, int32_t other)
{
	return cpu != other || cpu < 0;
}
