/* The mean of some runs and its standard error, kept by Welford's method. */
#pragma once

#include "util/base/compiler.h"

#include <math.h>

struct running_mean {
	long double mean; /* a double would round counts above 2^53 */
	double squares;
	uint32_t count;
};

static inline void running_mean_add(struct running_mean *mean, long double value)
{
	const long double step = value - mean->mean;

	mean->mean += step / ++mean->count;
	mean->squares += (double)(step * (value - mean->mean));
}

static inline double running_mean_error(const struct running_mean *mean)
{
	return mean->count > 1 ? sqrt(mean->squares / (mean->count - 1) / mean->count) : 0;
}

static inline double running_mean_error_percent(const struct running_mean *mean)
{
	return mean->mean > 0 ? 100 * running_mean_error(mean) / (double)mean->mean : 0;
}
