/* The columns of a report that are numbers about an entry, rather than its keys. */
#pragma once

#include "util/hist/hists.h"

enum measure {
	MEASURE_NONE, /* the column is a sort key's */
	MEASURE_OVERHEAD,
	MEASURE_CHILDREN,
	MEASURE_KERNEL,
	MEASURE_USER,
	MEASURE_SAMPLES,
	MEASURE_PERIOD,
	MEASURE_LATENCY,
	MEASURE_CHILDREN_LATENCY,

	/* Of memory accesses. */
	MEASURE_WEIGHT1,
	MEASURE_WEIGHT2,
	MEASURE_WEIGHT3,
	MEASURE_OPERATION,
	MEASURE_CACHE,
	MEASURE_MEMORY,
	MEASURE_SNOOP,
	MEASURE_TLB,

	/* Of basic blocks. */
	MEASURE_CYCLES_SHARE,
	MEASURE_CYCLES,
	MEASURE_MEAN_CYCLES_SHARE,
	MEASURE_MEAN_CYCLES,
};

enum measure_form {
	FORM_PERCENT,
	FORM_COUNT,
	FORM_SCALED, /* 2.8M */
	FORM_MEAN,   /* in tenths */
	FORM_BREAKDOWN,
};

struct measure_info {
	const char *name, *heading;
	int width;
	enum measure_form form;
	unsigned facts; /* the enum fact from which its struct memory_sums are made */
	unsigned part;	/* which of their latencies or breakdowns it is */
};

const struct measure_info *measure_info(enum measure measure);

static inline bool measure_is_latency(enum measure measure)
{
	return measure == MEASURE_LATENCY || measure == MEASURE_CHILDREN_LATENCY;
}

/* MEASURE_NONE if no measure's name starts like this. */
enum measure measure_find(const char *name);

/* By the whole name of one of mem report's fields, which come before keys. Else MEASURE_NONE. */
enum measure measure_find_breakdown(const char *name);

/* For a percentage: its numerator. */
uint64_t measure_value(enum measure measure, const struct hist_weight *weight);
