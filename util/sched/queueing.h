/* Who held the CPU while a task was runnable, and whether another CPU was free. */
#pragma once

#include "util/sched/spans.h"

struct cpu_holder {
	const struct sched_task *task;
	const struct comm *comm;
	uint64_t time;
	bool is_real_time;
};

/* Whether an idle CPU could have run the task. */
enum idleness {
	IDLE_NONE_SEEN,
	IDLE_OWN_CPU,	/* for more than half of the time */
	IDLE_HELD_BACK, /* its own, after a preemption: only a limit on the task does that */
	IDLE_OTHER_CPU,
};

struct queueing {
	uint64_t length;
	int32_t cpu; /* whose queue it was in for three quarters of that; -1 if it moved about */
	VECTOR(struct cpu_holder) holders; /* longest first; no idle tasks */
	uint64_t own_cpu_idle;
	uint64_t unrecorded;
	enum idleness idleness;
	bool is_estimate;

	/* If a CPU quota explains most of the time: a note of it. There are then no holders. */
	const struct task_note *throttling;

	/* Of the other CPUs, the one that was idle longest meanwhile; -1 if none was. */
	int32_t idle_cpu;
	uint64_t idle_time;
	bool never_ran_there;
};

/* Over the task's runnable time between `from` and `to`. For `most`, see spans.h. */
void queueing_find(struct queueing *queueing, const struct timeline *timeline,
		   const struct sched_task *task, uint64_t from, uint64_t to, size_t most);
void queueing_deinit(struct queueing *queueing);
