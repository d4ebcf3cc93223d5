/* The pieces of a schedule: a task waits, runs for a slice, and waits again. */
#pragma once

#include "util/callchain/stacks.h"
#include "util/sched/events.h"

struct sched_task;

enum certainty {
	TIME_UNRECORDED, /* it began before the recording, or its kind of event was not recorded */
	TIME_KNOWN,
	TIME_LOST, /* events are missing in the middle of it */
};

struct wakeup {
	uint64_t time; /* 0 if there was none */
	const struct sched_task *task;
	/* The task that was on the CPU. In an interrupt it had no part in the wake-up. */
	const struct sched_task *waker;
	const char *waker_name;
	const struct stack *stack; /* NULL unless recorded and asked for */
	int32_t cpu, target_cpu;
	bool in_interrupt, in_softirq;
	bool is_birth;
};

struct migration {
	uint64_t time;
	const struct sched_task *task, *mover;
	int32_t cpu, from_cpu, to_cpu;
};

/*
 * A task's time off the CPU: asleep from `start` to `ready`, then runnable until `end`. A part
 * that cannot be known is empty, and a wait with no recorded wake-up is asleep throughout.
 */
struct sched_wait {
	const struct sched_task *task;
	const struct comm *comm; /* the task's name as it left */
	uint64_t start, ready, end;
	uint64_t migrated;	   /* when it last moved to another CPU while runnable, or 0 */
	const struct stack *stack; /* where it left; NULL unless recorded and asked for */
	const struct sched_task *last_woken; /* by this task, in the slice before */
	struct wakeup wakeup;
	int32_t from_cpu, cpu;	     /* where it ran before and after; -1 if it did not */
	enum certainty whole, delay; /* of end - start, and of end - ready */
	struct task_state state;     /* in which it left */
	bool is_unfinished;	     /* the recording ended first */

	/* Only for observers that want such waits. */
	bool began_earlier; /* than the recording, whose start is its `start` */
	bool is_uncertain;  /* events are missing within it, so the task may have run meanwhile */
	bool is_cut;	    /* its end is missing, and it lasted at least this long */
};

/* A task's time on a CPU. If `run` is not TIME_KNOWN, the task ran at least from start to end. */
struct slice {
	const struct sched_task *task;
	const struct comm *comm; /* the task's name as it left */
	uint64_t start, end;
	uint64_t charged; /* the run time that the kernel accounted; 0 if not all recorded */
	int32_t cpu;
	enum certainty run;
	int16_t priority;
	struct task_state state; /* in which it left */
	bool is_real_time;	 /* at its start or its end */
	bool is_unfinished;	 /* the recording ended first */
};

/*
 * When the switch that brought a task in is missing although no events were reported lost: its
 * times as if it had come in at the CPU's previous switch. Each is 0 if unknown.
 */
struct estimate {
	uint64_t out, ready, in;
};

struct context_switch {
	const struct slice *slice;
	const struct sched_wait *wait; /* before the slice */
	const struct stack *stack;     /* where the task leaves */
	const struct sched_task *next; /* NULL if the recording does not say */
	const struct traced_task *traced_next;
	struct estimate estimate;
};

static inline uint64_t wait_asleep(const struct sched_wait *wait)
{
	return wait->ready - wait->start;
}

static inline uint64_t wait_runnable(const struct sched_wait *wait)
{
	return wait->end - wait->ready;
}

/* Where it ran next. If the recording ended first, where it was woken, or else where it had run. */
static inline int32_t wait_last_cpu(const struct sched_wait *wait)
{
	if (wait->cpu >= 0)
		return wait->cpu;
	return wait->wakeup.time ? wait->wakeup.target_cpu : wait->from_cpu;
}

static inline uint64_t wait_length(const struct sched_wait *wait)
{
	return wait->end - wait->start;
}

/* The part of the delay that passed before the task's last move to another CPU. */
static inline uint64_t wait_before_migration(const struct sched_wait *wait)
{
	const bool between = wait->migrated > wait->ready && wait->migrated < wait->end;

	return between ? wait->migrated - wait->ready : 0;
}

static inline uint64_t slice_length(const struct slice *slice)
{
	return slice->end - slice->start;
}

/* The time that two spans have in common. */
static inline uint64_t overlap_of(uint64_t start, uint64_t end, uint64_t from, uint64_t to)
{
	return MIN(end, to) > MAX(start, from) ? MIN(end, to) - MAX(start, from) : 0;
}
