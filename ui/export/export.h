/* A recording in another tool's format. */
#pragma once

#include "ui/cli/reading.h"
#include "util/profile/filter.h"

#define EXPORT_FORMAT_NAMES "folded|svg|pprof|firefox|speedscope|trace"

enum export_format {
	EXPORT_FOLDED,
	EXPORT_SVG,
	EXPORT_PPROF,
	EXPORT_FIREFOX,
	EXPORT_SPEEDSCOPE,
	EXPORT_TRACE,
	EXPORT_UNCHOSEN,
};

struct export_options {
	struct reading_options reading;
	struct stack_options stacks;
	struct filter_options filter;
	enum export_format format;
	const char *path; /* NULL or "-" for standard output */
	const char *event, *symbol_filter;
	bool by_count, off_cpu, wall;
	double percent_limit; /* negative unless given */
};

/* Infers the format if need be, and refuses options that it has no use for. */
MUST_CHECK struct error *export_settle_options(struct export_options *options);

/* The work for reading_run(). `context` is the settled options. */
MUST_CHECK struct error *export_run(struct reading *reading, const void *context);
