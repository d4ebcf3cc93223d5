/* One event of the kernel that is read, and not sampled. */
#pragma once

#include "util/data/attr.h"

#define COUNTER_READ_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* As the kernel gives it. A counter that shares the PMU runs for only part of its enabled time. */
struct counter_state {
	uint64_t count, enabled, running;
};

/* False, and leaves the value alone, if it is closed or was pinned and has lost its place. */
bool counter_read(int fd, struct counter_state *value);
