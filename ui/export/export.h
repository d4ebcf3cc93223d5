/* A recording in another tool's format. */
#pragma once

#include "ui/cli/reading.h"
#include "util/base/whole-file.h"
#include "util/diff/stack-diff.h"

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
	const char *base; /* the recording to compare with, or NULL */
	bool by_count, off_cpu, wall, critical_path, inverted;
	double percent_limit; /* negative unless given */
};

/* Infers the format if need be, and refuses options that it has no use for. */
MUST_CHECK struct error *export_settle_options(struct export_options *options);

/* Where an export goes: standard output, or a file that appears whole or not at all. */
struct export_target {
	struct reading *reading;
	struct output *output;
	struct whole_file file;
	struct output to_file;
	bool has_kernel_addresses;
};

static inline void export_target_deinit(struct export_target *target)
{
	whole_file_close(&target->file);
}

/* `path` may be NULL. The target needs export_target_deinit() after a failure too. */
MUST_CHECK struct error *export_target_open(struct export_target *target, struct reading *reading,
					    const char *path);
MUST_CHECK struct error *export_target_commit(struct export_target *target);

/* Writes a finished profile, which has at least one metric, in any format but the trace. */
void export_profile(const struct profile *profile, const struct export_options *options,
		    struct export_target *target);

/* The two profiles of --base, which can be added in either order. A zeroed one is empty. */
struct export_changes {
	struct stack_diff stacks;
	const char *names[SIDES];
	struct metric_identity metric;
};

static inline void export_changes_deinit(struct export_changes *changes)
{
	stack_diff_deinit(&changes->stacks);
}

MUST_CHECK struct error *export_changes_add(struct export_changes *changes, enum side side,
					    const struct profile *profile,
					    const struct export_options *options);
void export_changes_write(struct export_changes *changes, const struct export_options *options,
			  struct export_target *target);
