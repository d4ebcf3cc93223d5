/* The critical path told in a few steps. */
#pragma once

#include "util/path/path.h"

#define DEFAULT_PATH_STEPS 12
#define MOST_PATH_STEPS 1000

struct path_step {
	uint64_t start, end;
	uint64_t spent[ACTIVITIES];
	double busy_cpus, own_cpus; /* the mean number running any task, and running a member */

	/* The task that has the most of it, given by its longest piece. */
	const struct path_piece *task;
	uint64_t task_time;
	size_t tasks;

	/* What took the most of it. Running includes the time without samples. */
	enum activity activity;
	uint64_t activity_time;
	const char *function; /* where most of that was; may be NULL */
	uint64_t function_time;
	enum wake_source woken_by; /* for a sleep */
};

struct path_steps {
	VECTOR(struct path_step) list; /* each starts where the one before it ends */
};

/*
 * The longest stretches of one task, and the longest sleeps, are steps of their own. What lies
 * between them is merged, so that there are at most `most`.
 */
void path_steps_find(struct path_steps *steps, const struct critical_path *path, size_t most);
