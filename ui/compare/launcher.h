/*
 * Runs and records commands, each from a fresh, small process. A command's peak memory starts at
 * that of the process that forks it, and a recorder may change its own priority and limits.
 */
#pragma once

#include "ui/record/record.h"
#include "util/compare/runs.h"

struct launch_options {
	struct record_options record;
	const char *commands[SIDES]; /* for the shell */
	const char *prepare[SIDES];  /* likewise, or NULL */
	bool show_output;
};

struct launcher {
	pid_t pid;
	int channel;
};

#define LAUNCHER_INIT  \
	{              \
		-1, -1 \
	}

/* Call before any recording is read. The launcher needs launcher_stop() after a failure too. */
MUST_CHECK struct error *launcher_start(struct launcher *launcher,
					const struct launch_options *options);
void launcher_stop(struct launcher *launcher);

/* Fails if the command or its preparation does, with the last line that it wrote to stderr. */
MUST_CHECK struct error *launcher_run(struct launcher *launcher, enum side side, const char *path,
				      struct run_totals *totals, struct notes *notes);
