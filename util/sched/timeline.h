/* A whole schedule kept in memory, for views and analyses that look back and forth in time. */
#pragma once

#include "util/sched/scheduler.h"

/* All lists are in time order, and the items of one list do not overlap. */
struct slices {
	VECTOR(const struct slice *) list;
};

struct task_history {
	const struct sched_task *task;
	struct slices slices;
	VECTOR(const struct sched_wait *) waits; /* each holds the wake-up that ended it, if any */
	VECTOR(struct migration) migrations;
};

/*
 * Nothing is filtered out, since any task can explain another's stall: a view tests what it shows
 * with util/sched/selection.h.
 */
struct timeline {
	struct scheduler *scheduler;
	struct stacks *stacks;		     /* NULL if none were asked for or recorded */
	uint64_t start, end;		     /* of the recording */
	VECTOR(struct slices) cpus;	     /* by number; idle slices too */
	VECTOR(struct task_history) history; /* by task index; empty for idle tasks */
	struct arena arena;
};

/* Runs the session. `stack_options` may be NULL. A failure still needs timeline_deinit(). */
MUST_CHECK struct error *timeline_read(struct timeline *timeline, struct session *session,
				       const struct stack_options *stack_options);
void timeline_deinit(struct timeline *timeline);
#define AUTO_TIMELINE CLEANUP(timeline_deinit)

static inline const struct task_history *timeline_history(const struct timeline *timeline,
							  const struct sched_task *task)
{
	return &timeline->history.items[task->index];
}

static inline bool timeline_has_inlines(const struct timeline *timeline)
{
	return timeline->stacks && stacks_options(timeline->stacks)->inlines;
}

/* The place of the first one that ends after `time`; the count if none does. */
size_t slices_first_after(const struct slices *slices, uint64_t time);
size_t history_first_wait_after(const struct task_history *history, uint64_t time);
