/* What a report groups by, orders by and shows: the options, worked out for one recording. */
#pragma once

#include "util/base/options.h"
#include "util/hist/profile.h"
#include "util/hist/sort-key.h"

enum percentage {
	PERCENTAGE_ABSOLUTE,
	PERCENTAGE_RELATIVE, /* of what the filters leave */
};

/* As on the command line. Zeroed options are the defaults. */
struct hist_options {
	const char *sort, *fields;
	enum toggle children, group;
	bool hierarchy, inverted;
	bool show_samples, show_period, show_cpu_modes;
	const char *parent;
	bool exclude_other;
	const char *symbol_filter;
	double percent_limit;
	enum percentage percentage;
	struct call_graph_options call_graph;
	uint64_t time_quantum; /* 0 for 100 ms */
	const char *separator, *widths;
	enum profile_unit unit;
};

enum measure {
	MEASURE_NONE, /* the column is a sort key's */
	MEASURE_CHILDREN,
	MEASURE_OVERHEAD,
	MEASURE_KERNEL,
	MEASURE_USER,
	MEASURE_SAMPLES,
	MEASURE_PERIOD,
};

struct hist_column {
	enum measure measure;
	const struct sort_key *key;
	unsigned level;	 /* of the hierarchy, for a key */
	int fixed_width; /* from -w, or 0 */
};

struct hist_columns {
	VECTOR(struct hist_column) list;
};

struct layout {
	struct hist_options options;
	struct call_graph_options call_graph; /* order and threshold are settled */
	bool children, group;
	struct hist_columns columns; /* left to right */
	struct hist_columns order;   /* most significant first; its keys are those that group */
	unsigned levels;	     /* 1 without --hierarchy */
	struct profile_options needs;

	struct parent_pattern *parent; /* NULL unless the parent key is used */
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
