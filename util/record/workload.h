/* The recorded command, and the signals that end a recording. */
#pragma once

#include "util/base/error.h"

#include <signal.h>

struct workload {
	const char *name;
	void (*prepare_child)(void); /* for the owner to set: optional, and run before the exec */
	pid_t pid;		     /* 0 without a command, and once it has been reaped */
	int status;		     /* as a shell gives it */
	int channel;		     /* to the child, until it has been released */

	uint64_t released, elapsed; /* monotonic time; how long it ran, once reaped */

	int signals; /* readable when workload_is_over() should be asked */
	sigset_t usual_mask;
	bool asked_to_stop;
	bool takes_switches; /* for the owner to set: SIGUSR2 then sets the next */
	bool asked_to_switch;
	bool interrupted; /* from the terminal, which signals the command too */
};

#define WORKLOAD_INIT                        \
	{                                    \
		.channel = -1, .signals = -1 \
	}

/*
 * Takes over the signals and, if `command` has any words, forks a child that waits to be released.
 * With `keep_stdout`, the child's output goes to standard error.
 */
MUST_CHECK struct error *workload_prepare(struct workload *workload, char *const *command,
					  bool keep_stdout);

/* Returns once the command is running. */
MUST_CHECK struct error *workload_release(struct workload *workload);

/* Whether the command has ended, or the user has asked to stop. */
bool workload_is_over(struct workload *workload);

/* Gives the signals back, ends a command that is still running, and returns its status. */
int workload_end(struct workload *workload);
