/*
 * One look for stalls in a stretch of a longer watch. Stretches overlap, so that each stall is seen
 * whole, and what is carried from one to the next makes it count once.
 */
#pragma once

#include "util/sched/stalls.h"

/* How much is kept before a stall and after it, where there is room. */
#define SECONDS_BEFORE_STALL 5
#define SECONDS_AFTER_STALL 1

/* How long, beyond --min, a stall's start is kept for its end to explain it. */
#define SECONDS_OF_PATIENCE 30

/* All times are the samples'. */
struct stall_search {
	/* For the caller to set. */
	uint64_t least;
	pid_t own_pid;	/* whose stalls do not count */
	uint64_t limit; /* for want of room, the next stretch has nothing before this */
	bool is_last;

	/* From one stretch to the next; zero at first. */
	uint64_t judged_until, last_limit;
	size_t outlasted; /* unexplained stalls whose start was dropped before they ended */
	uint64_t longest_unexplained; /* of those that ended, which are never saved */

	/* Results. */
	uint64_t keep_from; /* the next stretch needs nothing earlier */
	bool is_waiting;    /* for the time after a stall */
};

/* Leaves in `stalls` only the groups of contention that are to be told now, maybe none. */
void stall_search_run(struct stall_search *search, struct stalls *stalls,
		      const struct timeline *timeline, const struct filter *filter);
