/* What every command that reads a recording shares: its options, its set-up and its ending. */
#pragma once

#include "ui/cli/progress-bar.h"
#include "util/base/options.h"
#include "util/callchain/stacks.h"

struct reading_options {
	const char *input;
	bool force, quiet, no_pager;
	unsigned verbose;
	struct session_options session;
};

/* -i, -f, -q, -v, -k, --symfs, --kallsyms, --jobs, --strict and the like. */
extern const struct option_spec reading_option_table[];

/* For stack_options: --unwinder and --stitch-lbr; then also --max-stack and --inline. */
extern const struct option_spec unwinding_option_table[];
extern const struct option_spec stack_option_table[];
#define STACK_OPTIONS_DEFAULT                                   \
	{                                                       \
		.max_stack = DEFAULT_MAX_STACK, .inlines = true \
	}

struct reading {
	const struct reading_options *options;
	struct notes *notes;
	struct recording *recording;
	struct session *session;
	struct output output;
	struct progress progress; /* the session's; the browser puts its own here */
	struct progress_bar bar;
};

typedef struct error *reading_work(struct reading *reading, const void *context);

/*
 * Opens the recording and a session on it, and calls work(). Then finishes the output, prints the
 * notes on standard error and frees everything.
 */
MUST_CHECK struct error *reading_run(const struct reading_options *options, reading_work *work,
				     const void *context);

/* The same for work that opens its recordings itself, one after another. */
MUST_CHECK struct error *reading_run_several(const struct reading_options *options,
					     reading_work *work, const void *context);

/* Closes the recording and session that are open, and opens others. NULL is the default input. */
MUST_CHECK struct error *reading_open(struct reading *reading, const char *path);
