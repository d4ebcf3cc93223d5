/* What is counted where, and the counters' latest values: from the kernel or from a file alike. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vector.h"
#include "util/events/tool-counts.h"
#include "util/stat/counter.h"

#define LIMIT_COUNTED_EVENTS 16384
#define LIMIT_COUNTERS (2 * MIB)
#define ANY_CPU (-1)

struct counted_event {
	const char *name, *unit;
	const char *cgroup; /* NULL for none */
	const char *core;   /* its PMU, if that serves one of several kinds of core; else NULL */
	double scale;	    /* from a count to the unit */
	struct event_attr attr;
	enum tool_count tool;
	bool is_unsupported;
	bool is_optional; /* nobody asked for it, so it is left out if it is unsupported */

	/* The events that count one thing on several PMUs are a family, known by its first. */
	uint32_t family, family_size;
	const char *family_name;
};

struct counted_thread {
	int32_t tid; /* -1 for every task */
	const char *name;
};

struct counter {
	uint32_t event, thread; /* places in the lists */
	int32_t cpu;
	struct counter_state value; /* since the run began */
};

/* A zeroed one is empty. Its text is printable. */
struct counts {
	VECTOR(struct counted_event) events;
	VECTOR(struct counted_thread) threads;
	VECTOR(struct counter) counters;
	uint32_t kinds_of_core; /* 0 unless there are several */
	struct arena arena;
};

/* A moment at which all counters were read. Times count from the start of the run. */
struct count_round {
	bool is_final; /* of a run. With intervals it follows the last, and has the same values */
	uint64_t time;
	uint64_t elapsed; /* the time less that for which counting was switched off */
	bool has_usage;
	uint64_t user, system; /* the command's CPU time */
};

typedef struct error *round_visitor(void *context, const struct count_round *round);

void counts_deinit(struct counts *counts);

/* The result is good until the next one is added. Clocks and tool counts get their usual unit. */
struct counted_event *counts_add_event(struct counts *counts, const char *name,
				       const struct event_attr *attr);

/* Joins the events of different kinds of core that count the same, once their names are final. */
void counts_find_families(struct counts *counts);

/* Refuses more events than LIMIT_COUNTED_EVENTS, or more `counters` than LIMIT_COUNTERS. */
MUST_CHECK struct error *counts_check_size(const struct counts *counts, size_t counters);

static inline bool counts_are_of_cpus(const struct counts *counts)
{
	return counts->threads.items[0].tid < 0;
}

static inline bool counted_event_is_clock(const struct counted_event *event)
{
	return !event->tool && event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

/* For names that may be absent. */
static inline bool optional_names_equal(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}
