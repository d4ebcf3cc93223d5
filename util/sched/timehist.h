/* sched timehist: a row for each selected switch, handed on as it happens, and their summary. */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/summary.h"

struct timehist_view {
	void *context;
	/* Each is optional. */
	struct error *(*row)(void *context, const struct timehist_row *row);
	struct error *(*wakeup)(void *context, const struct wakeup *wakeup);
	struct error *(*migration)(void *context, const struct migration *migration);
};

struct timehist {
	/* The caller sets these. */
	struct scheduler *scheduler;
	const struct filter *filter;
	const struct ranges *priorities;
	struct chains *chains; /* NULL without call graphs */
	bool idle_only;	       /* only switches to and from idle, and only idle time */

	struct timehist_view view;
	struct summary summary;
	uint64_t first_switch, last_switch;
	bool has_selected;
};

/* Without a view, it only fills in the summary. */
MUST_CHECK struct error *timehist_run(struct timehist *timehist, const struct timehist_view *view);
void timehist_deinit(struct timehist *timehist);

/* From the first switch to the last, within --time. */
uint64_t timehist_span(const struct timehist *timehist);

/* Whether the CPUs' totals would be whole: no task was filtered out of them. */
bool timehist_has_totals(const struct timehist *timehist);

/* False for a recording that follows only some tasks, and so never sees a CPU idle. */
bool timehist_knows_idle_time(const struct timehist *timehist);

/* Unknown for a CPU without events, which may have been idle, busy or left out. */
struct duration timehist_idle_time(const struct timehist *timehist, size_t number);
