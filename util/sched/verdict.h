/* Whether a sleep held a task up, or the task had nothing to do, and the evidence for that. */
#pragma once

#include "util/sched/habits.h"

enum stall_rank {
	RANK_CONTENTION,
	RANK_UNEXPLAINED, /* it does not look like idleness, but nothing shows what held the task */
	RANK_UNKNOWN,	  /* the recording holds too little of it to judge */
	RANK_IDLE,	  /* it had nothing to do */
	RANK_TIMED_SLEEP, /* it asked to sleep that long */
	STALL_RANKS,
};

enum evidence {
	EVIDENCE_KIND, /* the kind of wait says it all: a lock, the disk, a CPU, a timer */
	EVIDENCE_UNLOCKED,
	EVIDENCE_MID_WORK,
	EVIDENCE_WAKER_BUSY,
	EVIDENCE_WAKER_BLOCKED,
	EVIDENCE_WAKER_IDLE,
	EVIDENCE_UNUSUAL_LENGTH,
	EVIDENCE_TAKES_TURNS,
	EVIDENCE_HELD_UP_OTHERS,
	EVIDENCE_USUAL_PLACE,
	EVIDENCE_ONLY_PLACE,
	EVIDENCE_NO_HABIT,
	EVIDENCE_NO_STACK,
	EVIDENCE_BEGAN_EARLIER,
	EVIDENCE_GO_SCHEDULER,
	EVIDENCE_DISMISSED,
	EVIDENCE_THROTTLED,
	EVIDENCE_EVENTS_MISSING,
	EVIDENCE_KINDS,
};

struct stall_verdict {
	enum stall_rank rank;
	enum evidence evidence;
	const struct sched_task *held_up; /* a task that waited for this one meanwhile, or NULL */
};

/* What verdicts are reached from. The caller sets the timeline and zeroes the rest. */
struct judge {
	const struct timeline *timeline;
	struct sites sites;
	struct habits habits;
};

void judge_deinit(struct judge *judge);

/* For an episode with a sleep in it. It costs a few bisections at most. */
struct stall_verdict judge_sleep(struct judge *judge, const struct task_history *history,
				 const struct episode *episode);

/* For JSON: "contention", "mid_work". */
const char *stall_rank_name(enum stall_rank rank);
const char *evidence_name(enum evidence evidence);
