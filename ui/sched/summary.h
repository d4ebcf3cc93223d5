/* The summary of sched timehist -s, as perf's text. */
#pragma once

#include "ui/text/output.h"
#include "util/sched/timehist.h"

/* `by_state` shows wait times in place of the spread of run times. */
void timehist_show_summary(struct output *output, const struct timehist *timehist, bool by_state);
