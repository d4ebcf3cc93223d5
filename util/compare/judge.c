#include "util/compare/judge.h"

#include <math.h>

/* Of two functions, neither can outvote the other. */
#define FEWEST_VOTERS 3
#define VOTERS_SAMPLES_PER_RUN 8
#define AGREEMENT 2.5	  /* in standard errors */
#define MEDIAN_ERROR 1.25 /* of a median, over that of a mean */
#define SPEED_CHANCE 0.01

/* What a busy function says about the machine: how its share moved, as a logarithm. */
struct vote {
	struct series *series;
	double shift, error;
};

struct votes {
	VECTOR(struct vote) list;
};

static double sum_of(const struct design *design, const double *values)
{
	double sum = 0;

	for (size_t run = 0; run < design->runs; run++)
		sum += values[run];
	return sum;
}

static double samples_per_run(const struct design *design, const struct series *series,
			      enum side side)
{
	return series->samples * moments_of(design, series->values, side).mean /
	       sum_of(design, series->values);
}

static void add_values(const struct design *design, double *sums, const double *values, int sign)
{
	for (size_t run = 0; run < design->runs; run++)
		sums[run] += sign * values[run];
}

static void cast_vote(const struct design *design, struct vote *vote, const double *wholes)
{
	AUTO_FREE double *shares = xcalloc(design->runs, sizeof(double));
	double variance = 0;

	for (size_t run = 0; run < design->runs; run++)
		shares[run] = vote->series->values[run] / MAX(wholes[run], 1);
	for (enum side side = BEFORE; side < SIDES; side++) {
		const struct run_moments share = moments_of(design, shares, side);

		vote->shift += log(share.mean) * (side == AFTER ? 1 : -1);
		variance += MAX(share.variance / (share.mean * share.mean),
				1 / samples_per_run(design, vote->series, side)) /
			    share.count;
	}
	vote->error = sqrt(variance);
}

static struct votes collect_votes(const struct design *design, struct series *series, size_t count)
{
	AUTO_FREE double *wholes = xcalloc(design->runs, sizeof(double));
	struct votes votes = { 0 };

	for (struct series *one = series; one < series + count; one++) {
		one->is_yardstick = false;
		if (samples_per_run(design, one, BEFORE) >= VOTERS_SAMPLES_PER_RUN &&
		    samples_per_run(design, one, AFTER) >= VOTERS_SAMPLES_PER_RUN) {
			vector_push(&votes.list, (struct vote){ one });
			add_values(design, wholes, one->values, 1);
		}
	}
	vector_for_each(vote, &votes.list)
		cast_vote(design, vote, wholes);
	return votes;
}

static int compare_shifts(const void *a, const void *b)
{
	return COMPARE(((const struct vote *)a)->shift, ((const struct vote *)b)->shift);
}

/*
 * Marks the functions near the median, and returns whether they are most. Each has one vote, so
 * that a regression in the heaviest is not taken for the machine's.
 */
static bool elect_yardstick(struct votes *votes)
{
	const size_t count = votes->list.count;
	double precision = 0;
	size_t elected = 0;

	if (count < FEWEST_VOTERS)
		return false;
	vector_sort(&votes->list, compare_shifts);
	vector_for_each(vote, &votes->list)
		precision += 1 / vote->error;

	const double median =
		(votes->list.items[(count - 1) / 2].shift + votes->list.items[count / 2].shift) / 2;
	const double error = MEDIAN_ERROR * sqrt((double)count) / precision;

	vector_for_each(vote, &votes->list) {
		vote->series->is_yardstick =
			fabs(vote->shift - median) <= AGREEMENT * hypot(vote->error, error);
		elected += vote->series->is_yardstick;
	}
	return 2 * elected > count;
}

static struct graininess graininess_of(const struct design *design, const double *values,
				       double samples)
{
	return (struct graininess){ sum_of(design, values) / MAX(samples, 1), true };
}

static void measure_yardstick(struct function_judge *judge, const struct votes *votes)
{
	const struct design *design = judge->design;
	CLEANUP(risk_deinit) struct risk risk = { SPEED_CHANCE };
	AUTO_FREE double *sums = xcalloc(design->runs, sizeof(double));
	double samples = 0;

	vector_for_each(vote, &votes->list) {
		if (vote->series->is_yardstick) {
			add_values(design, sums, vote->series->values, 1);
			samples += vote->series->samples;
		}
	}

	const struct change_estimate speed =
		estimate_of(design, sums, graininess_of(design, sums, samples), &risk);

	/* If the machine cannot be the cause, the yardstick itself has changed. */
	if (design->is_same_speed && estimate_direction(&speed))
		return;
	judge->speed_differs = estimate_direction(&speed);
	judge->speed_ratio = speed.means[AFTER] / speed.means[BEFORE];
	judge->yardstick = TAKE(sums);
}

void function_judge_init(struct function_judge *judge, const struct design *design,
			 struct series *series, size_t count, size_t tests, double chance)
{
	AUTO_VECTOR struct votes votes = collect_votes(design, series, count);

	*judge = (struct function_judge){ design, .speed_ratio = 1 };
	if (elect_yardstick(&votes))
		measure_yardstick(judge, &votes);
	/* function_judge_sum() may choose between two intervals. */
	if (judge->yardstick && design->is_same_speed)
		tests *= 2;
	judge->risk.chance = chance / (double)MAX(tests, 1);
}

void function_judge_deinit(struct function_judge *judge)
{
	risk_deinit(&judge->risk);
	free(TAKE(judge->yardstick));
}

/* Scales each run to the mean speed of those before. False if some run has no yardstick left. */
static bool even_out_speed(const struct function_judge *judge, const struct series *const *series,
			   size_t count, double *values)
{
	const struct design *design = judge->design;
	AUTO_FREE double *others = xmemdup(judge->yardstick, design->runs * sizeof(double));

	for (size_t i = 0; i < count; i++) {
		if (series[i]->is_yardstick)
			add_values(design, others, series[i]->values, -1);
	}

	const double usual = moments_of(design, others, BEFORE).mean;

	for (size_t run = 0; run < design->runs; run++) {
		if (others[run] < 1)
			return false;
		values[run] *= usual / others[run];
	}
	return true;
}

struct change_estimate function_judge_sum(struct function_judge *judge,
					  const struct series *const *series, size_t count)
{
	const struct design *design = judge->design;
	AUTO_FREE double *values = xcalloc(design->runs, sizeof(double));
	double samples = 0;

	for (size_t i = 0; i < count; i++) {
		add_values(design, values, series[i]->values, 1);
		samples += series[i]->samples;
	}

	const struct graininess graininess = graininess_of(design, values, samples);
	const struct change_estimate measured =
		estimate_of(design, values, graininess, &judge->risk);

	if (!judge->yardstick || !even_out_speed(judge, series, count, values))
		return measured;

	const struct change_estimate evened = estimate_of(design, values, graininess, &judge->risk);

	if (!design->is_same_speed)
		return evened;
	/* What is plain as measured needs no assumption about other functions, so it stands. */
	if (estimate_direction(&measured) != estimate_direction(&evened))
		return estimate_direction(&measured) ? measured : evened;
	return evened.high - evened.low < measured.high - measured.low ? evened : measured;
}
