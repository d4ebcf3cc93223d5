/* This machine's time, as opposed to a recording's. */
#pragma once

#include "util/base/compiler.h"

#include <time.h>

static inline uint64_t monotonic_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}
