/* The order in which stalls are shown. */
#pragma once

#include "util/sched/stalls.h"

/* False without a workload, and for a command that only slept to set the recording's length. */
bool workload_should_lead(const struct timeline *timeline, struct sites *sites);

/* Sorts the stalls and their groups, and sets apart the groups that have only short stalls. */
void stalls_rank(struct stalls *stalls);
