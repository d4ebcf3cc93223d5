/* How far a figure moved between two sets of runs, by Welch's t. */
#pragma once

#include "util/base/vector.h"
#include "util/diff/side.h"

#define FEWEST_RUNS 2

/* Which side each run belongs to. Each side has at least FEWEST_RUNS. */
struct design {
	const enum side *sides;
	size_t runs;
	bool is_same_speed; /* the machine favoured neither side, as when they took turns */
};

struct run_moments {
	double count, mean, variance;
};

/* `values` has one for each run. */
struct run_moments moments_of(const struct design *design, const double *values, enum side side);

struct change_estimate {
	double means[SIDES];
	double low, high; /* of the change, after less before */
};

static inline double estimate_change(const struct change_estimate *estimate)
{
	return estimate->means[AFTER] - estimate->means[BEFORE];
}

/* 1 for a rise, -1 for a fall, and 0 if the interval holds no change. */
static inline int estimate_direction(const struct change_estimate *estimate)
{
	return (estimate->low > 0) - (estimate->high < 0);
}

/* The largest change, either way, that the interval allows. */
static inline double estimate_reach(const struct change_estimate *estimate)
{
	return MAX(estimate->high, -estimate->low);
}

/* The chance that an interval may miss, with the quantiles found for it so far. */
struct risk {
	double chance;
	VECTOR(double) quantiles;
};

static inline void risk_deinit(struct risk *risk)
{
	vector_deinit(&risk->quantiles);
}

/* A few runs can agree by luck, so their variance is taken to be at least that of the measuring. */
struct graininess {
	double step;	 /* the least by which the figure moves */
	bool is_sampled; /* it is a number of samples, each of one step, with Poisson's variance */
};

struct change_estimate estimate_of(const struct design *design, const double *values,
				   struct graininess graininess, struct risk *risk);
