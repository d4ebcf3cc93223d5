/*
 * Tests many functions at once. Those that move together are the yardstick for how fast the machine
 * was in each run. The method is in Documentation/perfscope-compare.md.
 */
#pragma once

#include "util/compare/estimate.h"

/* One function's weight in each run. */
struct series {
	const double *values;
	double samples;	   /* in all runs */
	bool is_yardstick; /* set by function_judge_init() */
};

struct function_judge {
	const struct design *design;
	struct risk risk;   /* of each interval */
	double *yardstick;  /* its weight in each run; NULL if functions are taken as measured */
	double speed_ratio; /* of the yardstick's weight, after to before; 1 without one */
	bool speed_differs; /* by more than noise */
};

/* `chance` is that of any false finding in `tests` calls of function_judge_sum(). */
void function_judge_init(struct function_judge *judge, const struct design *design,
			 struct series *series, size_t count, size_t tests, double chance);
void function_judge_deinit(struct function_judge *judge);

/* The change of one function, or of several together. */
struct change_estimate function_judge_sum(struct function_judge *judge,
					  const struct series *const *series, size_t count);
