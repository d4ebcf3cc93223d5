#include "util/compare/turns.h"

#include <math.h>

double look_chance(size_t rounds)
{
	const size_t multiple = rounds / FIRST_LOOK;

	if (!multiple || rounds % FIRST_LOOK || !powerof2(multiple))
		return 0;
	return LAST_LOOK_CHANCE / 2 / (double)multiple;
}

bool comparison_is_clear(const struct run_comparison *comparison, double enough)
{
	const enum total time =
		comparison_has_total(comparison, TOTAL_WALL) ? TOTAL_WALL : TOTAL_SAMPLED;
	const struct change_estimate *whole = &comparison->totals[time];
	const double hidden = comparison_hidden_percent(comparison);

	if (comparison->changed_count) {
		const double largest = estimate_change(&comparison->subjects.list.items[0]->own);

		return hidden <= MAX(enough, comparison_percent(comparison, fabs(largest)));
	}

	/* The time can change off the CPU, where no function shows it. */
	const double margin = 100 * estimate_reach(whole) / MAX(whole->means[BEFORE], 1);

	if (estimate_direction(whole))
		return hidden <= enough || estimate_reach(&comparison->totals[TOTAL_SAMPLED]) <
						   fabs(estimate_change(whole)) / 2;
	return hidden <= enough && margin <= enough;
}
