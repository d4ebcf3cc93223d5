/* The facts behind one stall: its chain of wakers, and who had the CPU. */
#pragma once

#include "util/sched/queueing.h"
#include "util/sched/stalls.h"

#define MOST_CHAIN_LINKS 64

/* A sleep, the wake-up that ended it, and what the waker was doing until then. */
struct chain_link {
	const struct sched_wait *wait;
	uint64_t place; /* a hash of where it slept; 0 if that is not known */
	enum sleep_reason reason;
	enum wake_source source;
	uint64_t start, end; /* the part of the sleep that falls within the link before */
	/* The time and number of all sleeps at the same place within the link before. */
	uint64_t asleep;
	size_t sleeps;
	bool is_main_cause; /* they fill half of the link before; otherwise the chain ends here */
	size_t convoy;	    /* how many of the next links sleep at this place too */

	/* For WAKE_TASK: how the waker spent start to end. The next link is its main sleep. */
	uint64_t waker_spent[TASK_ACTIVITIES];
	enum task_activity waker_mostly;
	struct queueing waker_queueing; /* if it was mostly runnable */
};

struct diagnosis {
	const struct stall *stall;
	const struct stall_group *group; /* NULL, or the one whose longest stall this is */
	bool inlines;			 /* the stacks have inlined calls */
	enum wake_source woken_by;
	struct chain_link links[MOST_CHAIN_LINKS]; /* the first is the stalled task's own sleep */
	size_t link_count;
	struct queueing queueing;
	/* All of the task's waits for a CPU, since the longest may be a fluke. */
	struct queueing usual_queueing;
};

void diagnose(struct diagnosis *diagnosis, struct stalls *stalls, const struct stall *stall,
	      const struct stall_group *group);
void diagnosis_deinit(struct diagnosis *diagnosis);
#define AUTO_DIAGNOSIS CLEANUP(diagnosis_deinit)
