/* The waits of a timeline, judged, grouped by cause and ranked. */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/verdict.h"

#define DEFAULT_LEAST_STALL NS_PER_MS

enum stall_cause {
	STALL_ASLEEP,	/* see its site for what on */
	STALL_RUNNABLE, /* it waited for a CPU */
	STALL_STOLEN,	/* it had a CPU, but the hypervisor or interrupts took the time */
	STALL_BUSY,	/* one request kept it from all others */
};

struct stall {
	const struct sched_task *task;
	const struct comm *comm;
	uint64_t start, end;
	uint64_t length; /* end - start; for a slice, only the time that was stolen */
	enum stall_cause cause;
	struct stall_verdict verdict;
	/* Among the task's waits: its own, or the one before it if busy. If stolen, among the
	 * slices. */
	uint32_t place;
	bool is_episode; /* it takes in the retries that follow that wait */
};

struct stall_count {
	size_t count, task_count;
	uint64_t total;
	const struct sched_task *last_task;
};

/* Stalls of tasks of one name, with one cause, at one place in the code, ended by one waker. */
struct stall_group {
	struct stall longest;
	struct stall_count counted; /* those of the least length; or all, when sorted by total */
	struct stall_count all;
	bool in_workload; /* and the workload leads */
};

enum stall_order {
	STALLS_BY_LENGTH,
	STALLS_BY_TOTAL,
};

struct stall_options {
	uint64_t least; /* of a stall; of a group's total when sorted by that */
	enum stall_order order;
	bool lists_each;
	bool skips_short; /* they then count in no group's total, and need no judging */
	/* Optional: whether a stall that has been judged counts. */
	bool (*admits)(void *context, const struct stall *stall);
	void *context;
};

struct stalls {
	struct judge judge;
	struct stall_options options;
	VECTOR(struct stall_group *) groups;	   /* the likeliest trouble first */
	VECTOR(struct stall_group *) short_groups; /* whose short stalls add up to a long one */
	VECTOR(struct stall) list;		   /* if asked for: each stall, in the same order */
	bool leads_with_workload;
	bool has_go;	/* some selected task is Go's */
	bool has_gaps;	/* events were lost, so stalls may be missing */
	bool has_tasks; /* the filter selects something */
	struct arena arena;
};

/* Finds the selected stalls, in time linear in the timeline, which outlives them. */
void stalls_find(struct stalls *stalls, const struct timeline *timeline,
		 const struct filter *filter, const struct stall_options *options);
void stalls_deinit(struct stalls *stalls);
#define AUTO_STALLS CLEANUP(stalls_deinit)

/* Whether it is contention, or may be. */
static inline bool stall_is_suspect(const struct stall *stall)
{
	return stall->verdict.rank <= RANK_UNEXPLAINED;
}
