/*
 * Waits that the recording holds only in part: those that began before it, and those in which
 * events are missing. An observer says which of them it wants.
 */
#pragma once

#include "util/sched/scheduler.h"

/* The task's wait is about to be forgotten. It is known to have lasted until `until`. */
void gaps_keep_wait(struct sched_task *task, uint64_t until);

/* Tells the observer of the kept wait, if there is one, as far as it is known to have lasted. */
MUST_CHECK struct error *gaps_report_kept(struct scheduler *scheduler, struct sched_task *task);

/* Tells the observer of the task's wait, which has ended and whose start is not known for sure. */
MUST_CHECK struct error *gaps_report_wait(struct scheduler *scheduler, struct sched_task *task);

/* At the end: the wait of each chosen thread that slept through the whole recording. */
MUST_CHECK struct error *gaps_report_sleepers(struct scheduler *scheduler);
