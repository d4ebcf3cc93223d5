/* The facts behind one stall: its chain of wakers, and who had the CPU. */
#pragma once

#include "util/sched/activity.h"
#include "util/sched/queueing.h"
#include "util/sched/stalls.h"

#define MOST_CHAIN_LINKS 64

/* A sleep, the wake-up that ended it, and what the waker was doing until then. */
struct chain_link {
	struct sched_wait wait;
	const char *call,
		*object; /* its system call, and that one's file or peer; NULL if unknown */
	uint64_t place;	 /* a hash of where it slept; 0 if that is not known */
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
	struct queueing waker_queueing;		/* if it was mostly runnable */
	struct active_functions waker_activity; /* if it ran for much of the time */
	bool is_estimate;			/* of the waker's times */
	bool had_other_holders; /* or may have had: the waker only held the lock last */
};

struct diagnosis {
	const struct stall *stall;
	const struct stall_group *group;  /* NULL, or the one whose longest stall this is */
	bool inlines;			  /* the stacks have inlined calls */
	struct episode episode;		  /* of a stall that is a wait */
	struct slice slice;		  /* of one that is stolen time */
	struct active_functions activity; /* of one that is a busy task's */
	const struct habit *habit;	  /* the task's at the place where it slept, or NULL */
	const struct habit *home;
	enum wake_source woken_by;
	struct chain_link links[MOST_CHAIN_LINKS]; /* the first is the stalled task's own sleep */
	size_t link_count;
	struct queueing queueing;
	/* All of the task's waits for a CPU, since the longest may be a fluke. */
	struct queueing usual_queueing;
};

/*
 * `place` is the group's among those being explained. Past the first few, spans with many switches
 * are estimated, so that explaining all costs no more than a constant for each.
 */
void diagnose(struct diagnosis *diagnosis, struct stalls *stalls, const struct stall *stall,
	      const struct stall_group *group, size_t place);
void diagnosis_deinit(struct diagnosis *diagnosis);
#define AUTO_DIAGNOSIS CLEANUP(diagnosis_deinit)
