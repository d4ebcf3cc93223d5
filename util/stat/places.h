/* The parts of a machine, or the threads, over which counters are added up. */
#pragma once

#include "util/data/features.h"
#include "util/stat/counts.h"

/* Numbered as in a recording of the newest perf. */
enum aggregation_mode {
	PER_CPU,
	PER_TARGET,
	PER_SOCKET,
	PER_DIE,
	PER_CLUSTER,
	PER_CACHE,
	PER_CORE,
	PER_THREAD,
	AGGREGATION_UNSET,
	PER_NODE,
};

struct aggregation {
	enum aggregation_mode mode;
	uint32_t cache_level; /* 0 for the last */
};

struct count_places {
	VECTOR(const char *) labels; /* in order: "S0-D0-C1", "nginx-812"; a CPU's is its number */
	VECTOR(uint32_t) of_counter;
	struct arena arena;
};

/* `machine` is the recorded one, or NULL for this one, whose CPUs are `online`. */
MUST_CHECK struct error *count_places_find(struct count_places *places, const struct counts *counts,
					   struct aggregation aggregation,
					   const struct features *machine,
					   const struct ranges *online);
void count_places_deinit(struct count_places *places);

/* "core" for PER_CORE. */
const char *aggregation_name(enum aggregation_mode mode);
