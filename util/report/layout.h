/* What a report groups by, orders by and shows: the options, worked out for one recording. */
#pragma once

#include "util/base/options.h"
#include "util/profile/selection.h"
#include "util/report/columns.h"

enum percentage {
	PERCENTAGE_ABSOLUTE,
	PERCENTAGE_RELATIVE, /* of what the filters leave */
};

/* As on the command line. Zeroed options are the defaults. */
struct hist_options {
	const char *sort, *fields;
	enum toggle children, group, skip_empty;
	unsigned group_sort_index;
	bool hierarchy, inverted;
	bool show_samples, show_period, show_cpu_modes;
	bool thread_counts, nanoseconds, raw_trace, verbose;
	bool weighs_waits; /* its rows are not the recording's samples, so have no tracepoint fields
			    */
	const char *parent, *ignore_callees;
	bool exclude_other;
	const char *symbol_filter;
	double percent_limit;
	unsigned least_samples; /* in an entry that is shown */
	unsigned most_entries;	/* shown of a table; 0 for all */
	enum percentage percentage;
	struct call_graph_options call_graph;
	uint64_t time_quantum; /* 0 for 100 ms */
	const char *separator, *widths;
	enum profile_unit unit;
	const char *parallelism; /* a list of levels */
	bool by_latency;
	const char *default_sort; /* in place of the unit's; may be NULL */
	bool has_breakdowns;	  /* --fields takes op, cache, mem, snoop and dtlb for those */
	unsigned operations;	  /* as in struct selection */
	bool may_weigh_latency;	  /* the profile will be filled by profile_read() */
};

enum latency_columns {
	LATENCY_NEVER,
	LATENCY_IF_PARALLEL,
	LATENCY_ALWAYS,
};

struct layout {
	struct hist_options options;
	struct call_graph_options call_graph; /* order and threshold are settled */
	bool children, sums_memory;
	enum latency_columns latency;
	const char *overhead_heading;
	struct hist_columns columns; /* left to right */
	struct hist_columns order;   /* most significant first; its keys are those that group */
	unsigned levels;	     /* 1 without --hierarchy */
	struct profile_options needs;

	const char *sort; /* the keys in use, as --sort would give them */
	struct selection selection;
	struct arena arena;
};

/*
 * A wrong key is ERR_USAGE. After a failure the layout still needs layout_deinit(). `has_stacks`
 * says whether the profile's rows will have chains.
 */
MUST_CHECK struct error *layout_init(struct layout *layout, const struct hist_options *options,
				     const struct recording *recording, bool has_stacks);
void layout_deinit(struct layout *layout);
#define AUTO_LAYOUT CLEANUP(layout_deinit)

/* What --percent-limit is about. */
static inline enum measure layout_leading_measure(const struct layout *layout)
{
	if (layout->options.by_latency)
		return layout->children ? MEASURE_CHILDREN_LATENCY : MEASURE_LATENCY;
	return layout->children ? MEASURE_CHILDREN : MEASURE_OVERHEAD;
}

/* Warns of what was asked for but not recorded. */
void layout_note_shortfalls(const struct layout *layout, const struct recording *recording);

/* The options without what this report never looks at. Not for a layout that may yet change. */
struct stack_options layout_least_stacks(const struct layout *layout, struct stack_options options);
