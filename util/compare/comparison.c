#include "util/compare/comparison.h"

#include "util/compare/callers.h"

#include <math.h>

#define MEMORY_STEP (64.0 * KIB) /* the kernel counts resident pages in batches */
#define NEARLY_ALL 0.9

static void compare_totals(struct run_comparison *comparison, const struct design *design,
			   double chance)
{
	const struct sampled_runs *runs = comparison->runs;
	AUTO_FREE double *values = xcalloc(design->runs, sizeof(double));
	double samples = 0, weight = 0;

	comparison->known_totals = ~0U;
	vector_for_each(run, &runs->list) {
		comparison->known_totals &= run->totals.known;
		weight += (double)run->totals.values[TOTAL_SAMPLED];
	}
	vector_for_each(subject, &comparison->subjects.list)
		samples += (*subject)->series->samples;

	CLEANUP(risk_deinit)
	struct risk risk = { chance / __builtin_popcount(comparison->known_totals) };

	for (enum total total = 0; total < TOTAL_COUNT; total++) {
		const double step = total == TOTAL_MEMORY    ? MEMORY_STEP
				    : total == TOTAL_SAMPLED ? weight / MAX(samples, 1)
							     : 1;

		if (!comparison_has_total(comparison, total))
			continue;
		for (size_t run = 0; run < design->runs; run++)
			values[run] = (double)runs->list.items[run].totals.values[total];
		comparison->totals[total] =
			estimate_of(design, values, (struct graininess){ step }, &risk);
	}
}

static bool lacks_debug_info(const struct subject *subject)
{
	vector_for_each(owned, &subject->sites) {
		if (!owned->site->has_debug_info)
			return true;
	}
	return false;
}

/* Without debug info: a function that only one side has, and whose caller moved the other way. */
static void suspect_inlining(const struct subjects *subjects, struct subject *subject)
{
	const enum side side = subject->own.means[AFTER] == 0 ? AFTER : BEFORE;

	if (subject->inlining.host || subject->own.means[side] != 0)
		return;

	const struct caller_chains callers = callers_of_change(subject);
	const double change = estimate_change(&subject->own);

	if (!callers.count || callers.chains->change / change < NEARLY_ALL)
		return;

	struct subject *host = subjects->by_function[callers.chains->callers[0]->index];

	if (host && host->function && lacks_debug_info(host) && host->direction * change < 0)
		subject->inlining = (struct inlining){ host, side, false };
}

/* If a host and its guests changed in ways that cancel, time has only moved among them. */
static void judge_with_guests(struct run_comparison *comparison, struct function_judge *judge,
			      struct subject *host)
{
	AUTO_VECTOR VECTOR(const struct series *) parts = { 0 };
	double largest = fabs(estimate_change(&host->own));

	vector_push(&parts, host->series);
	vector_for_each(guest, &comparison->subjects.list) {
		if ((*guest)->inlining.host == host) {
			vector_push(&parts, (*guest)->series);
			largest = MAX(largest, fabs(estimate_change(&(*guest)->own)));
		}
	}

	const struct change_estimate sum = function_judge_sum(judge, parts.items, parts.count);
	const bool cancels = !estimate_direction(&sum) && fabs(estimate_change(&sum)) < largest / 2;

	vector_for_each(slot, &comparison->subjects.list) {
		struct subject *subject = *slot;

		if (subject != host && subject->inlining.host != host)
			continue;
		if (cancels && subject->direction) {
			subject->judged = sum;
			subject->direction = 0;
		} else if (!cancels && subject != host && !subject->inlining.is_certain) {
			subject->inlining.host = NULL;
		}
	}
}

static void judge_moves(struct run_comparison *comparison, struct function_judge *judge)
{
	struct subjects *subjects = &comparison->subjects;
	CLEANUP(table_deinit) struct table seen = { 0 };

	vector_for_each(subject, &subjects->list)
		suspect_inlining(subjects, *subject);
	vector_for_each(subject, &subjects->list) {
		struct subject *host = (*subject)->inlining.host;

		if (host && !table_get(&seen, (uintptr_t)host)) {
			table_add(&seen, (uintptr_t)host, host);
			judge_with_guests(comparison, judge, host);
		}
	}
}

static int compare_subjects(const void *left, const void *right)
{
	const struct subject *a = *(struct subject *const *)left;
	const struct subject *b = *(struct subject *const *)right;

	if (!a->direction != !b->direction)
		return a->direction ? -1 : 1;
	return COMPARE(fabs(estimate_change(&b->own)), fabs(estimate_change(&a->own)))
		       ?: strcmp(a->name, b->name);
}

static void compare_functions(struct run_comparison *comparison, const struct design *design,
			      double chance)
{
	struct subjects *subjects = &comparison->subjects;
	CLEANUP(function_judge_deinit) struct function_judge judge;

	function_judge_init(&judge, design, subjects->series, subjects->list.count,
			    subjects->list.count, chance);
	comparison->has_yardstick = judge.yardstick;
	comparison->speed_differs = judge.speed_differs;
	comparison->speed_ratio = judge.speed_ratio;
	vector_for_each(slot, &subjects->list) {
		struct subject *subject = *slot;

		subject->own =
			function_judge_sum(&judge, &(const struct series *){ subject->series }, 1);
		subject->judged = subject->own;
		subject->direction = estimate_direction(&subject->own);
	}
	judge_moves(comparison, &judge);
	vector_sort(&subjects->list, compare_subjects);
	vector_for_each(subject, &subjects->list) {
		const struct subject *least = comparison->least_certain;

		if ((*subject)->direction)
			comparison->changed_count++;
		else if (!least ||
			 estimate_reach(&(*subject)->judged) > estimate_reach(&least->judged))
			comparison->least_certain = *subject;
	}
}

void comparison_init(struct run_comparison *comparison, const struct sampled_runs *runs,
		     bool is_same_speed, double chance)
{
	AUTO_FREE enum side *sides = xcalloc(runs->list.count, sizeof(*sides));
	const struct design design = { sides, runs->list.count, is_same_speed };

	for (size_t run = 0; run < runs->list.count; run++)
		sides[run] = runs->list.items[run].side;
	*comparison = (struct run_comparison){ runs, is_same_speed };
	subjects_init(&comparison->subjects, runs);
	compare_totals(comparison, &design, chance / 2);
	compare_functions(comparison, &design, chance / 2);
}

void comparison_deinit(struct run_comparison *comparison)
{
	subjects_deinit(&comparison->subjects);
}

double comparison_percent(const struct run_comparison *comparison, double weight)
{
	return 100 * weight / MAX(comparison->totals[TOTAL_SAMPLED].means[BEFORE], 1);
}

double comparison_hidden_percent(const struct run_comparison *comparison)
{
	const struct subject *subject = comparison->least_certain;

	return subject ? comparison_percent(comparison, estimate_reach(&subject->judged)) : 0;
}

double comparison_regression_percent(const struct run_comparison *comparison)
{
	const double slowdown = comparison->is_same_speed ? 0 : MAX(comparison->speed_ratio - 1, 0);
	double percent = 0;

	vector_for_each(subject, &comparison->subjects.list) {
		if ((*subject)->direction > 0)
			percent +=
				comparison_percent(comparison, estimate_change(&(*subject)->own));
	}
	for (enum total total = TOTAL_WALL; total <= TOTAL_SAMPLED; total++) {
		const struct change_estimate *time = &comparison->totals[total];
		const double excused = slowdown * time->means[BEFORE];

		if (comparison_has_total(comparison, total) && time->low > excused)
			percent = MAX(percent, 100 * (estimate_change(time) - excused) /
						       MAX(time->means[BEFORE] + excused, 1));
	}
	return percent;
}
