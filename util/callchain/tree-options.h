/* The shape of call graphs: the argument of -g. */
#pragma once

#include "util/base/error.h"

enum call_graph_style {
	CALL_GRAPH_ABSOLUTE, /* "graph": shares of the whole event */
	CALL_GRAPH_FRACTAL,  /* shares of the parent */
	CALL_GRAPH_FLAT,
	CALL_GRAPH_FOLDED,
	CALL_GRAPH_NONE,
};

enum call_order {
	CALL_ORDER_UNSET,  /* as callee, but a report with children makes it caller */
	CALL_ORDER_CALLEE, /* innermost first */
	CALL_ORDER_CALLER,
};

/* What makes two calls one node. */
enum call_key {
	CALL_KEY_FUNCTION,
	CALL_KEY_ADDRESS,
	CALL_KEY_SRCLINE,
};

enum call_value {
	CALL_VALUE_PERCENT,
	CALL_VALUE_PERIOD,
	CALL_VALUE_COUNT,
};

#define DEFAULT_CALL_THRESHOLD 0.5

/* Zeroed options are the defaults. */
struct call_graph_options {
	bool given;
	enum call_graph_style style;
	enum call_order order;
	enum call_key key;
	enum call_value value;
	bool has_threshold;
	double threshold;     /* in percent */
	unsigned print_limit; /* 0 for none */
	bool full_paths;      /* of source files */
	bool branches;	      /* from the branch history */
};

/* An option's parse(): changes a struct call_graph_options by a list such as "graph,1,caller". */
MUST_CHECK struct error *call_graph_options_parse(void *options, const char *text);

static inline double call_graph_threshold(const struct call_graph_options *options)
{
	return options->has_threshold ? options->threshold : DEFAULT_CALL_THRESHOLD;
}

/* Whether a period reaches the threshold. */
static inline bool call_graph_shows(const struct call_graph_options *options, uint64_t period,
				    uint64_t total)
{
	return 100 * (double)period >= call_graph_threshold(options) * (double)total;
}
