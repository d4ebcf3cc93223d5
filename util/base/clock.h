/* This machine's time, as opposed to a recording's. */
#pragma once

#include "util/base/compiler.h"

#include <sys/time.h>
#include <time.h>

static inline uint64_t timespec_to_ns(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static inline uint64_t timeval_to_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

static inline uint64_t clock_now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return timespec_to_ns(time);
}

static inline uint64_t monotonic_now(void)
{
	return clock_now(CLOCK_MONOTONIC);
}
