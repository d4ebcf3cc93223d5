/* sched map: which task is on each CPU after each switch, written as the scheduler replays them. */
#pragma once

#include "ui/text/json.h"
#include "util/profile/filter.h"
#include "util/sched/scheduler.h"

/* perf's short names, A0 to Z9. Later tasks take them over in turn. */
#define SHORT_NAMES 260

struct map_view {
	/* The caller sets these. */
	const struct scheduler *scheduler;
	const struct filter *filter;
	struct json_writer writer; /* text goes to its output too */
	bool json, compact;
	struct ranges coloured_cpus, coloured_tids;

	bool has_switches;
	VECTOR(int32_t) columns;       /* CPUs, left to right */
	VECTOR(struct map_cell) cells; /* by CPU */
	VECTOR(struct map_task) tasks;
	const struct sched_task *holders[SHORT_NAMES];
	size_t names_given, cpus_considered;
	const char *idle_name; /* once shown */
};

/* Returns the observer to run the scheduler with. Call map_view_end() even if that fails. */
struct sched_observer map_view_begin(struct map_view *view);
void map_view_end(struct map_view *view);
void map_view_deinit(struct map_view *view);
