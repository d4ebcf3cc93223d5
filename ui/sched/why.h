/* sched why: the first `count` groups of stalls, as text and as JSON. */
#pragma once

#include "ui/text/output.h"
#include "util/lock/locks.h"
#include "util/sched/stalls.h"

#define WHY_COLUMNS 100

/* NULL unless the stall is a sleep on a lock that the recording names. */
static inline const struct lock *lock_of_stall(const struct locks *locks, const struct stall *stall)
{
	return stall->cause == STALL_ASLEEP ? locks_awaited(locks, stall->task->tid, stall->start)
					    : NULL;
}

void stalls_show_text(struct output *output, struct stalls *stalls, const struct locks *locks,
		      size_t count);
void stalls_show_json(struct output *output, struct stalls *stalls, const struct locks *locks,
		      size_t count);
