/*
 * Where each task usually sleeps. A wait for work and a wait for a lock can be the same system
 * call; but a task returns to the first after every job, and meets the second in the middle of one.
 */
#pragma once

#include "util/sched/episodes.h"

#define LENGTH_CLASSES 32

/* So many calls beyond the place where a task idles, it is doing something else. */
#define CLEARLY_DEEPER 4

/* One task's sleeps at one place. */
struct habit {
	const struct site *site;
	const struct stack *stack; /* of the first */
	size_t count;
	size_t returns; /* how often its next sleep was here too */
	size_t timeouts;
	/* The task that leads a running vote on who ends these sleeps, and by how much. */
	const struct sched_task *waker;
	size_t waker_lead;
	uint64_t total;
	uint32_t by_length[LENGTH_CLASSES]; /* in powers of two */
	bool is_usual;			    /* the task idles here */
};

struct task_habits {
	const struct habit *home; /* the likeliest place to idle in; NULL if none is known */
	size_t sleeps;
	size_t first_sleep; /* its place among the task's waits */
};

/* A zeroed set is empty. Each task's are worked out when first asked for. */
struct habits {
	VECTOR(const struct task_habits *) by_task;
	struct table by_place;
	struct arena arena;
};

void habits_deinit(struct habits *habits);

const struct task_habits *habits_of_task(struct habits *habits, struct sites *sites,
					 const struct task_history *history);

/* The task's at the place of a wait, which may be another's. NULL if it never idles there. */
const struct habit *habits_at(struct habits *habits, struct sites *sites,
			      const struct task_history *history, const struct sched_wait *wait);

/* Whether the task sleeps here often, and seldom for even about a `factor`th of this length. */
bool habit_is_exceeded(const struct habit *habit, uint64_t length, unsigned factor);

/* The task that ends most of these sleeps, or NULL if none does. */
static inline const struct sched_task *habit_feeder(const struct habit *habit)
{
	return habit->count > 2 && habit->waker_lead * 4 >= habit->count ? habit->waker : NULL;
}

/* How many more calls deep `a` is than `b`; 0 unless both stacks are whole. */
static inline int64_t habit_depth_beyond(const struct habit *a, const struct habit *b)
{
	return a->site->is_whole && b->site->is_whole ? (int64_t)a->site->depth - b->site->depth
						      : 0;
}
