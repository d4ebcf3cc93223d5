/* The long waits of a timeline, grouped by cause and ranked. */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/sites.h"
#include "util/sched/timeline.h"

#define DEFAULT_LEAST_STALL NS_PER_MS

enum stall_cause {
	STALL_ASLEEP,	/* see its site for what on */
	STALL_RUNNABLE, /* it waited for a CPU */
	STALL_STOLEN,	/* it had a CPU, but the hypervisor or interrupts took the time */
};

enum stall_rank {
	RANK_CONTENTION,
	RANK_IDLE,	  /* it had nothing to do */
	RANK_TIMED_SLEEP, /* it asked to sleep that long */
};

struct stall {
	const struct sched_task *task;
	const struct comm *comm;
	uint64_t start, end;
	uint64_t length; /* end - start; for a slice, only the time that was stolen */
	enum stall_cause cause;
	enum stall_rank rank;
	const struct sched_wait *wait; /* NULL if stolen */
	const struct slice *slice;     /* only if stolen */
};

/* The recording ended first, so the length is a lower bound. */
static inline bool stall_is_unfinished(const struct stall *stall)
{
	return stall->wait && stall->wait->is_unfinished && stall->end == stall->wait->end;
}

/* Stalls of tasks of one name, with one cause, at one place in the code, ended by one waker. */
struct stall_group {
	const struct stall *longest;
	size_t count, task_count;
	uint64_t total;
};

struct stalls {
	const struct timeline *timeline;
	uint64_t least;
	struct sites sites;
	VECTOR(struct stall) list;	   /* contention first, and longest first within a rank */
	VECTOR(struct stall_group) groups; /* in the order of their longest stalls */
};

/* Finds the selected stalls of at least `least` nanoseconds. The timeline outlives them. */
void stalls_find(struct stalls *stalls, const struct timeline *timeline,
		 const struct filter *filter, uint64_t least);
void stalls_deinit(struct stalls *stalls);
#define AUTO_STALLS CLEANUP(stalls_deinit)
