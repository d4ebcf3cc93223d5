/* Where events are opened: on which CPUs, and for which threads. */
#pragma once

#include "util/base/notes.h"
#include "util/base/ranges.h"
#include "util/base/table.h"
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
	bool inherit, is_of_user, with_children;
	bool is_per_thread; /* events follow their thread to any CPU, and nothing inherits them */
	VECTOR(pid_t) processes; /* those of which every thread is wanted */
	struct table by_tid;
	struct ranges online_cpus, chosen_cpus; /* none chosen means all */
	VECTOR(struct target_thread) threads;	/* a command's is added once it is forked */
	VECTOR(struct target_thread) subjects;	/* the running threads that were asked for */
	pid_t command; /* once it is forked, whatever the kind; 0 for none */
};

MUST_CHECK struct error *target_init(struct target *target, const struct target_options *options,
				     bool has_command, struct notes *notes);

/* Appends the threads, and if wanted the children, that are new. Returns whether there were any. */
bool target_add_new_threads(struct target *target, struct notes *notes);

/* Whether it has subjects, and all have ended. `*ended` starts at 0, and saves looking again. */
bool target_has_ended(const struct target *target, size_t *ended);
void target_deinit(struct target *target);
