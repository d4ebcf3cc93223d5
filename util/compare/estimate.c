#include "util/compare/estimate.h"

#include <math.h>
#include <nifti/nifticdf.h>

/* Degrees of freedom are rounded down to these steps, so that few quantiles have to be found. */
#define STEPS_PER_DEGREE 4
#define MOST_DEGREES 1000

struct run_moments moments_of(const struct design *design, const double *values, enum side side)
{
	struct run_moments moments = { 0 };

	for (size_t run = 0; run < design->runs; run++) {
		if (design->sides[run] == side) {
			moments.count++;
			moments.mean += values[run];
		}
	}
	moments.mean /= moments.count;
	for (size_t run = 0; run < design->runs; run++) {
		const double deviation = values[run] - moments.mean;

		if (design->sides[run] == side)
			moments.variance += deviation * deviation / (moments.count - 1);
	}
	return moments;
}

/* The t that Student's distribution passes, on either side, with the risk's chance. */
static double critical_value(struct risk *risk, double degrees)
{
	const size_t steps = (size_t)(MIN(MAX(degrees, 1), MOST_DEGREES) * STEPS_PER_DEGREE + 1e-6);
	double *quantile = vector_at(&risk->quantiles, steps);

	if (*quantile == 0) {
		const int find_t = 2;
		double upper = risk->chance / 2, lower = 1 - upper, bound;
		int failure;

		degrees = (double)steps / STEPS_PER_DEGREE;
		cdft(&find_t, &lower, &upper, quantile, &degrees, &failure, &bound);
		if (failure)
			*quantile = INFINITY;
	}
	return *quantile;
}

struct change_estimate estimate_of(const struct design *design, const double *values,
				   struct graininess graininess, struct risk *risk)
{
	const struct run_moments sides[] = { moments_of(design, values, BEFORE),
					     moments_of(design, values, AFTER) };
	const double pooled = (sides[BEFORE].mean * sides[BEFORE].count +
			       sides[AFTER].mean * sides[AFTER].count) /
			      (double)design->runs;
	const double change = sides[AFTER].mean - sides[BEFORE].mean;
	double variance = 0, looseness = 0;

	for (const struct run_moments *side = sides; side < sides + SIDES; side++) {
		const double least =
			graininess.step *
			(graininess.is_sampled ? MAX(side->mean, pooled) : graininess.step);
		const double of_mean = MAX(side->variance, least) / side->count;

		variance += of_mean;
		looseness += of_mean * of_mean / (side->count - 1);
	}

	const double margin = variance > 0 ? critical_value(risk, variance * variance / looseness) *
						     sqrt(variance)
					   : 0;

	return (struct change_estimate){ { sides[BEFORE].mean, sides[AFTER].mean },
					 change - margin,
					 change + margin };
}
