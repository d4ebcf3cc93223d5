/* The records of a recording of counts. */
#pragma once

#include "util/stat/places.h"

#define THREAD_MAP_NAME_SIZE 16
#define CPU_MAP_LIST 0
#define STAT_ROUND_INTERVAL 0
#define STAT_ROUND_FINAL 1

/* The format has no place for an event's cgroup, so that follows its name and these words. */
#define CGROUP_MARK " in cgroup "

enum stat_config_tag {
	STAT_CONFIG_AGGREGATION,
	STAT_CONFIG_INTERVAL,
	STAT_CONFIG_SCALE,
	STAT_CONFIG_CACHE_LEVEL, /* where it is absent, the modes after PER_DIE have older numbers
				  */
};

/* How the counts were shown when they were recorded. */
struct count_settings {
	struct aggregation aggregation;
	uint64_t interval_ms;
	bool scale;
};
