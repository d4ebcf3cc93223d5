/* sched map: which task is on each CPU, after each switch. */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/scheduler.h"

/* perf's short names, A0 to Z9. Later tasks take them over in turn. */
#define SHORT_NAMES 260

struct map_cell {
	const struct sched_task *task; /* NULL if unknown */
	char short_name[3];
};

struct map_change {
	uint64_t time;
	int32_t cpu;
	bool is_new_cpu;
	bool is_new_name; /* the task's short name is new, or its name has changed */
};

struct cpu_map {
	/* The caller sets these. */
	struct scheduler *scheduler;
	const struct filter *filter;
	bool compact;
	struct error *(*show)(void *context, const struct cpu_map *map,
			      const struct map_change *change);
	void *context;

	VECTOR(int32_t) columns; /* CPUs, left to right */
	VECTOR(struct map_cpu) cpus;
	VECTOR(struct map_task) tasks;
	const struct sched_task *holders[SHORT_NAMES];
	size_t names_given, cpus_considered;
	const char *idle_name; /* once shown */
};

MUST_CHECK struct error *cpu_map_run(struct cpu_map *map);
void cpu_map_deinit(struct cpu_map *map);

struct map_cell cpu_map_cell(const struct cpu_map *map, int32_t cpu);
