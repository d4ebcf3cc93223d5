/* The rows of a timeline: what a CPU or a thread did in each column's stretch of time. */
#pragma once

#include "ui/tui/draw.h"
#include "util/profile/filter.h"
#include "util/sched/timeline.h"

#define LANE_LEGEND "# several tasks   : briefly running   ~ runnable   - asleep   ? unknown"

struct lane {
	const struct slices *slices;
	const struct task_history *history; /* NULL for a CPU */
	int32_t cpu;
};

struct lanes {
	VECTOR(struct lane) list;
};

/* The time on the screen. */
struct time_window {
	uint64_t start, span;
	int columns;
};

/* Where a column starts; `columns` gives the window's end. */
uint64_t window_time(const struct time_window *window, int column);

/* The column that holds a time, or the nearest one. */
int window_column(const struct time_window *window, uint64_t time);

/* Replaces the list with the CPUs or threads that the filter selects. Busy threads come first. */
void lanes_fill(struct lanes *lanes, const struct timeline *timeline, const struct filter *filter,
		bool by_thread);

void lane_add_label(const struct lane *lane, struct strbuf *out);
void lane_draw(const struct lane *lane, const struct filter *filter,
	       const struct time_window *window, struct strip strip);

/* The lane's longest slice within a stretch of time. It has no task if there is none. */
struct slice lane_slice_within(const struct lane *lane, const struct filter *filter, uint64_t start,
			       uint64_t end);

/* One sentence on what took most of a stretch of time. */
void lane_describe(const struct lane *lane, const struct filter *filter, uint64_t start,
		   uint64_t end, struct strbuf *out);
