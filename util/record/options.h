/* What the user asked to have recorded. Zero means the default. */
#pragma once

#include "util/events/options.h"

#define LARGEST_RING_SIZE (1024 * MIB)

struct build_id_options {
	bool none, all, no_cache, in_maps;
	const char *cache;
};

/* What is left out of the description of the state in which the recording begins. */
struct synthesis_choice {
	bool no_tasks, no_maps, no_cgroups;
};

#define MOST_DELAY_SPANS 32

struct sampling_delay {
	bool starts_off;
	size_t count;
	/* In milliseconds. At each, sampling turns on or off. */
	uint32_t moments[2 * MOST_DELAY_SPANS];
};

struct switch_options {
	bool is_on;	     /* a signal asks for a new file */
	uint64_t size, time; /* and so does reaching either, unless it is 0 */
	const char *events;  /* and any of these, unless it is NULL */
	unsigned most_files;
};

struct record_options {
	struct option_list events; /* each -e; a NULL marks the next item as a --filter */
	bool off_cpu, latency, exclude_recorder, runtimes;
	struct target_options target;
	struct sampling_options sampling;
	struct build_id_options build_ids;
	struct synthesis_choice synthesis;
	const char *output;
	size_t ring_size;
	uint64_t max_size;
	unsigned realtime_priority;
	unsigned compression_level;
	struct sampling_delay delay;
	const char *control;
	bool overwrite;
	struct switch_options switching;
};
