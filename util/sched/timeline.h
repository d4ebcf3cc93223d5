/* A whole schedule kept in memory, for views and analyses that look back and forth in time. */
#pragma once

#include "util/sched/packing.h"
#include "util/sched/scheduler.h"

/* All lists are in time order, and the items of one list do not overlap. */
struct slices {
	const struct packing *packing;
	VECTOR(uint32_t) list; /* see slices_at() */
};

/* A sample of a timer or of cycles: where a task was while it ran. */
struct run_sample {
	uint64_t time;
	const struct stack *stack;
};

struct cpu_move {
	uint64_t time;
	int32_t from_cpu, to_cpu;
};

struct task_history {
	const struct sched_task *task;
	struct slices slices;
	VECTOR(uint32_t) waits; /* see history_wait(); each holds the wake-up that ended it */
	VECTOR(struct cpu_move) migrations;
	VECTOR(struct run_sample) samples;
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
	struct packing *packing;
	const struct event *sampled; /* the event of the tasks' samples, or NULL */
};

/* Runs the session. `stack_options` may be NULL. A failure still needs timeline_deinit(). */
MUST_CHECK struct error *timeline_read(struct timeline *timeline, struct session *session,
				       const struct stack_options *stack_options);
/* The same, with the threads that the filter names even if they slept throughout. */
MUST_CHECK struct error *timeline_read_for(struct timeline *timeline, struct session *session,
					   const struct stack_options *stack_options,
					   const struct filter *filter);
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

static inline struct slice slices_at(const struct slices *slices, size_t place)
{
	return packing_slice(slices->packing, slices->list.items[place]);
}

static inline struct sched_wait history_wait(const struct task_history *history, size_t place)
{
	return packing_wait(history->slices.packing, history->waits.items[place]);
}

/* The place of the first one that ends after `time`; the count if none does. */
size_t slices_first_after(const struct slices *slices, uint64_t time);
size_t history_first_wait_after(const struct task_history *history, uint64_t time);
