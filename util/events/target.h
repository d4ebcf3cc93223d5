/* Where events are opened: on which CPUs, and for which threads. */
#pragma once

#include "util/base/notes.h"
#include "util/base/ranges.h"
#include "util/events/options.h"

#include <sys/types.h>

#define EVERY_TASK (-1)

enum target_kind {
	TARGET_COMMAND, /* the command that is launched, with its children */
	TARGET_TASKS,	/* threads that are running already */
	TARGET_CPUS,	/* whatever runs */
};

struct target_thread {
	pid_t pid, tid;
};

struct target {
	enum target_kind kind;
	bool inherit;
	struct ranges online_cpus, chosen_cpus; /* none chosen means all */
	VECTOR(struct target_thread) threads;	/* a command's is added once it is forked */
};

MUST_CHECK struct error *target_init(struct target *target, const struct target_options *options,
				     bool has_command, struct notes *notes);
void target_deinit(struct target *target);
