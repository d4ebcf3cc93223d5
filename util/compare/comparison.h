/* What changed between the two sides' runs, and what could have gone unseen. */
#pragma once

#include "util/compare/subjects.h"

/* The chance of any false finding, among totals and functions together. */
#define FALSE_ALARM_CHANCE 0.01

struct run_comparison {
	const struct sampled_runs *runs;
	bool is_same_speed;

	unsigned known_totals; /* a bit for each that every run has */
	struct change_estimate totals[TOTAL_COUNT];

	struct subjects subjects; /* the changed first, then by the size of the change */
	size_t changed_count;
	const struct subject *least_certain; /* the unchanged one that could hide most; or NULL */

	bool has_yardstick, speed_differs; /* see struct function_judge */
	double speed_ratio;
};

/* Each side has FEWEST_RUNS or more. `chance` is the part of FALSE_ALARM_CHANCE to spend now. */
void comparison_init(struct run_comparison *comparison, const struct sampled_runs *runs,
		     bool is_same_speed, double chance);
void comparison_deinit(struct run_comparison *comparison);

static inline bool comparison_has_total(const struct run_comparison *comparison, enum total total)
{
	return comparison->known_totals & 1U << total;
}

/* A sampled weight, as a percentage of all that was sampled before. */
double comparison_percent(const struct run_comparison *comparison, double weight);

/* The largest percentage by which a function called unchanged may have changed. */
double comparison_hidden_percent(const struct run_comparison *comparison);

/* The slower functions' changes together, or a time's own change if that is more; 0 if none. */
double comparison_regression_percent(const struct run_comparison *comparison);
