/* compare's statistics, on seeded simulations whose truth is known. */
#include "tests/unit/unit.h"

#include "util/compare/turns.h"

#include <math.h>

#define ROUNDS 10
#define RUNS ((size_t)SIDES * ROUNDS)
#define CHANCE 0.05 /* more than compare allows itself, so that few trials show an excess */

struct world {
	size_t functions, trials;
	double machine_noise, own_noise; /* standard deviations of logarithms, between runs */
	double machine_shift;		 /* the factor by which it is slower after */
	bool is_same_speed;
	size_t changed;
	double change; /* the factor for that function; 1 for none */
};

struct trial_counts {
	size_t with_false_finding, with_miss_of_truth, with_change_found;
};

static double normal(unsigned short *seed)
{
	return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

static double poisson(double mean, unsigned short *seed)
{
	unsigned count = 0;

	if (mean > 30)
		return MAX(round(mean + sqrt(mean) * normal(seed)), 0);

	const double least = exp(-mean);
	double product = erand48(seed);

	for (; product > least; count++)
		product *= erand48(seed);
	return count;
}

/* In samples for a run: from thousands down to about one, as in real profiles. */
static double usual_weight(size_t function)
{
	return 4000.0 / (double)(function + 1);
}

static void run_trial(const struct world *world, unsigned short *seed, struct trial_counts *counts)
{
	AUTO_FREE double(*values)[RUNS] = xcalloc(world->functions, sizeof(*values));
	AUTO_FREE struct series *series = xcalloc(world->functions, sizeof(*series));
	enum side sides[RUNS];
	const struct design design = { sides, RUNS, world->is_same_speed };
	double speed_before = 0;
	bool is_false = false, misses = false;

	for (size_t run = 0; run < RUNS; run++) {
		const bool is_after = (sides[run] = side_of_turn(run)) == AFTER;
		const double speed = exp(world->machine_noise * normal(seed)) *
				     (is_after ? world->machine_shift : 1);

		speed_before += is_after ? 0 : speed / ROUNDS;
		for (size_t i = 0; i < world->functions; i++) {
			const double own =
				world->own_noise > 0 ? exp(world->own_noise * normal(seed)) : 1;
			const double change = is_after && i == world->changed ? world->change : 1;

			values[i][run] = poisson(usual_weight(i) * speed * own * change, seed);
			series[i].values = values[i];
			series[i].samples += values[i][run];
		}
	}

	CLEANUP(function_judge_deinit) struct function_judge judge;

	function_judge_init(&judge, &design, series, world->functions, world->functions, CHANCE);
	for (size_t i = 0; i < world->functions; i++) {
		const struct change_estimate estimate =
			function_judge_sum(&judge, &(const struct series *){ &series[i] }, 1);
		const double truth = i == world->changed
					     ? usual_weight(i) * speed_before * (world->change - 1)
					     : 0;

		is_false |= truth == 0 && estimate_direction(&estimate);
		misses |= truth < estimate.low || truth > estimate.high;
		counts->with_change_found += truth * estimate_direction(&estimate) > 0;
	}
	counts->with_false_finding += is_false;
	counts->with_miss_of_truth += misses;
}

/* Holds the false alarms and the coverage, and returns the share of trials that find the change. */
static double simulate(struct world world)
{
	unsigned short seed[3] = { 21, 7, (unsigned short)world.functions };
	struct trial_counts counts = { 0 };
	const uintmax_t allowed = (uintmax_t)(CHANCE * (double)world.trials);

	for (size_t trial = 0; trial < world.trials; trial++)
		run_trial(&world, seed, &counts);
	print_message("of %zu: %zu false, %zu not covered, %zu found\n", world.trials,
		      counts.with_false_finding, counts.with_miss_of_truth,
		      counts.with_change_found);
	assert_in_range(counts.with_false_finding, 0, allowed);
	assert_in_range(counts.with_miss_of_truth, 0, allowed);
	return (double)counts.with_change_found / (double)world.trials;
}

static void thousands_of_functions_raise_few_alarms(void **state UNUSED)
{
	simulate((struct world){ 2000, 60, 0.1, 0, 1, true, 0, 1 });
}

static void one_change_stands_out_among_thousands(void **state UNUSED)
{
	assert_true(simulate((struct world){ 2000, 60, 0.1, 0.03, 1, true, 9, 1.4 }) > 0.95);
}

static void noise_of_a_function_is_not_a_change(void **state UNUSED)
{
	simulate((struct world){ 5, 2000, 0.1, 0.1, 1, true, 0, 1 });
	simulate((struct world){ 5, 2000, 0.1, 0.1, 1, false, 0, 1 });
	simulate((struct world){ 50, 400, 0.3, 0.3, 1, true, 0, 1 });
}

static void a_small_change_shows_through_a_noisy_machine(void **state UNUSED)
{
	assert_true(simulate((struct world){ 5, 1000, 0.2, 0, 1, true, 3, 1.15 }) > 0.95);
}

static void a_slower_machine_is_no_regression(void **state UNUSED)
{
	simulate((struct world){ 50, 400, 0.02, 0.02, 1.3, false, 0, 1 });
	assert_true(simulate((struct world){ 50, 400, 0.02, 0.02, 1.3, false, 5, 1.3 }) > 0.95);
}

static void the_heaviest_function_is_not_taken_for_the_machine(void **state UNUSED)
{
	assert_true(simulate((struct world){ 3, 1000, 0.05, 0, 1, false, 0, 1.3 }) > 0.95);
}

/* Means 3 and 13, each with variance 2.5: the error is 1, and t for 8 degrees at 1% is 3.3554. */
static void an_interval_is_welchs(void **state UNUSED)
{
	const enum side sides[10] = { [5] = AFTER, AFTER, AFTER, AFTER, AFTER };
	const double values[] = { 1, 2, 3, 4, 5, 11, 12, 13, 14, 15 };
	CLEANUP(risk_deinit) struct risk risk = { 0.01 };
	const struct change_estimate estimate =
		estimate_of(&(struct design){ sides, 10 }, values, (struct graininess){ 1 }, &risk);

	assert_int_equal(lround(estimate.low * 1e4), 66446);
	assert_int_equal(lround(estimate.high * 1e4), 133554);
}

static void all_looks_together_keep_the_error_rate(void **state UNUSED)
{
	double spent = LAST_LOOK_CHANCE;

	for (size_t rounds = 0; rounds <= MOST_ROUNDS; rounds++)
		spent += look_chance(rounds);
	assert_true(spent <= FALSE_ALARM_CHANCE && spent > 0.99 * FALSE_ALARM_CHANCE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_interval_is_welchs),
		cmocka_unit_test(thousands_of_functions_raise_few_alarms),
		cmocka_unit_test(one_change_stands_out_among_thousands),
		cmocka_unit_test(noise_of_a_function_is_not_a_change),
		cmocka_unit_test(a_small_change_shows_through_a_noisy_machine),
		cmocka_unit_test(a_slower_machine_is_no_regression),
		cmocka_unit_test(the_heaviest_function_is_not_taken_for_the_machine),
		cmocka_unit_test(all_looks_together_keep_the_error_rate),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
