/* The scheduler's timeline in the browser. */
#pragma once

#include "ui/tui/browser.h"
#include "util/profile/filter.h"
#include "util/sched/timeline.h"

/* Returns when the user leaves. */
MUST_CHECK struct error *browse_timeline(struct browser *browser, const struct timeline *schedule,
					 const struct filter *filter);
