/* Counting from start to end: the command and its repeats, the delay, intervals and the timeout. */
#pragma once

#include "util/stat/counters.h"

struct stat_timing {
	unsigned delay_ms, interval_ms, interval_count, timeout_ms; /* 0 for none */
	unsigned repeat; /* 0 for until it is interrupted */
	bool sync;
	bool starts_off;	/* until the control channel enables the counters */
	const char *control;	/* as for control_open(), or NULL */
	const char *pre, *post; /* shell commands, or NULL */
};

struct stat_run {
	const struct stat_timing *timing;
	struct counter_set *set;
	char *const *command; /* may be empty */
	bool keep_stdout;     /* the command's output goes to standard error */

	void *context;
	struct error *(*begin)(void *context); /* once the first run is under way */
	round_visitor *visit;
	void (*switched)(void *context, bool on); /* by the control channel */

	int status; /* afterwards: that of the last run that failed, or 0 */
};

MUST_CHECK struct error *stat_timing_check(const struct stat_timing *timing, bool has_command);

/* A run that is interrupted has no final round if others were complete. */
MUST_CHECK struct error *stat_run(struct stat_run *run);
