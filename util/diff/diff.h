/* Several recordings' reports side by side. It keeps only text, so each can be closed in turn. */
#pragma once

#include "util/hist/identity.h"
#include "util/report/report.h"

enum diff_method {
	DIFF_DELTA_ABS,
	DIFF_DELTA,
	DIFF_RATIO,
	DIFF_WEIGHTED,
};

struct diff_formula {
	enum diff_method method;
	uint64_t baseline_weight, weight; /* for DIFF_WEIGHTED */
};

struct diff_options {
	struct diff_formula formula;
	bool absolute;	    /* a delta is of periods, not of shares */
	bool baseline_only; /* only rows that the baseline and another file have */
	unsigned order;	    /* the file whose column orders the rows; 0 is the baseline */
};

struct diff_weight {
	bool is_present;
	uint64_t period, samples;
};

struct diff_row {
	const char **cells;	     /* for each key */
	struct diff_weight *weights; /* for each file */
};

struct diff_key {
	struct sort_key key; /* a copy, for its name and looks; `least_width` fits the rows */
	bool is_shown;	     /* a filter has not left it a single value */
};

/* One of the baseline's events. */
struct diff_table {
	struct metric_identity metric;
	struct diff_weight *totals; /* for each file; present if it has the event */
	VECTOR(struct diff_key) keys;
	VECTOR(struct diff_row *) rows;
	VECTOR(struct diff_row *) shown; /* set by diff_arrange() */
	struct table by_identity, by_stable_identity;
};

struct diff {
	size_t file_count;
	VECTOR(const char *) files; /* the names of those added so far */
	VECTOR(struct diff_table *) tables;
	struct functions identities; /* interned text */
	struct arena arena;
};

/* A diff starts zeroed, but for `file_count`. */
void diff_deinit(struct diff *diff);

/* The baseline's comes first. A report has one table for each event, and no hierarchy. */
MUST_CHECK struct error *diff_add_report(struct diff *diff, const struct report *report);

/* Whether another file has the event too, and any file has samples of it. */
bool diff_table_is_compared(const struct diff *diff, const struct diff_table *table);

/* Chooses and orders the rows to show. It can be called again with other options. */
void diff_arrange(struct diff *diff, const struct diff_options *options);

static inline double diff_percent(const struct diff_table *table, const struct diff_row *row,
				  size_t file)
{
	return percent_of(row->weights[file].period, table->totals[file].period);
}

enum diff_outcome {
	DIFF_BLANK,	/* the file lacks the row */
	DIFF_UNDEFINED, /* the method needs a baseline, which lacks the row; the value is 0 */
	DIFF_DEFINED,
};

/* The options' method, applied to the baseline and a later file. */
enum diff_outcome diff_compute(const struct diff_table *table, const struct diff_row *row,
			       size_t file, const struct diff_options *options, long double *value);
