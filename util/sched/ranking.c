#include "util/sched/ranking.h"

/* An unexplained stall ranks beside contention that is so many times shorter. */
#define DOUBT_FACTOR 10
#define MOST_SHORT_GROUPS 3

/* A command that only slept ran for a small part of its few timed sleeps. */
#define MOST_PLAIN_SLEEPS 3
#define SLEEP_TO_RUN 10

bool workload_should_lead(const struct timeline *timeline, struct sites *sites)
{
	uint64_t slept = 0, ran = 0;
	size_t sleeps = 0;

	vector_for_each(history, &timeline->history) {
		if (!task_in_workload(history->task))
			continue;
		if (history->task->thread->is_subject)
			return true;
		ran += history->task->spent[TASK_RUNNING];
		for (size_t i = 0; i < history->waits.count; i++) {
			const struct sched_wait wait = history_wait(history, i);
			const enum sleep_reason reason = sites_sleep_reason(sites, &wait);

			if (reason == SLEEP_TIMED || (wait.is_unfinished && !wait.stack)) {
				slept += wait_asleep(&wait);
				sleeps++;
			} else if (wait.stack && wait.state.letter == 'S' &&
				   reason != SLEEP_CHILD &&
				   wait_asleep(&wait) >= DEFAULT_LEAST_STALL) {
				return true;
			}
		}
	}
	return sleeps > MOST_PLAIN_SLEEPS || ran > slept / SLEEP_TO_RUN;
}

static int compare_weighted(const struct stall *a, uint64_t weight_a, const struct stall *b,
			    uint64_t weight_b)
{
	const enum stall_rank rank_a = a->verdict.rank, rank_b = b->verdict.rank;

	if (rank_a != rank_b && !(stall_is_suspect(a) && stall_is_suspect(b)))
		return COMPARE(rank_a, rank_b);
	weight_a /= rank_a == RANK_UNEXPLAINED ? DOUBT_FACTOR : 1;
	weight_b /= rank_b == RANK_UNEXPLAINED ? DOUBT_FACTOR : 1;
	if (weight_a != weight_b)
		return COMPARE(weight_b, weight_a);
	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return task_compare(a->task, b->task) ?: COMPARE(a->cause, b->cause);
}

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return compare_weighted(a, a->length, b, b->length);
}

static int compare_by_length(const void *left, const void *right)
{
	const struct stall_group *a = *(struct stall_group *const *)left;
	const struct stall_group *b = *(struct stall_group *const *)right;

	return COMPARE(b->in_workload, a->in_workload) ?: compare_stalls(&a->longest, &b->longest);
}

static int compare_by_total(const void *left, const void *right)
{
	const struct stall_group *a = *(struct stall_group *const *)left;
	const struct stall_group *b = *(struct stall_group *const *)right;

	return COMPARE(b->in_workload, a->in_workload)
		       ?: compare_weighted(&a->longest, a->all.total, &b->longest, b->all.total);
}

/* Those whose short stalls cost at least half as much as the longest contention that is shown. */
static void find_short_groups(struct stalls *stalls)
{
	uint64_t least = stalls->options.least;

	vector_for_each(group, &stalls->groups) {
		if ((*group)->in_workload == stalls->leads_with_workload &&
		    (*group)->longest.verdict.rank == RANK_CONTENTION)
			least = MAX(least, (*group)->longest.length / 2);
	}
	vector_for_each(entry, &stalls->groups) {
		struct stall_group *group = *entry;

		if (group->in_workload == stalls->leads_with_workload &&
		    group->longest.verdict.rank == RANK_CONTENTION &&
		    group->all.total - group->counted.total >= MAX(least, 1))
			vector_push(&stalls->short_groups, group);
	}
	vector_sort(&stalls->short_groups, compare_by_total);
	stalls->short_groups.count = MIN(stalls->short_groups.count, MOST_SHORT_GROUPS);
}

void stalls_rank(struct stalls *stalls)
{
	const bool by_total = stalls->options.order == STALLS_BY_TOTAL;
	size_t kept = 0;

	find_short_groups(stalls);
	vector_for_each(group, &stalls->groups) {
		if ((*group)->counted.count && (*group)->counted.total >= stalls->options.least)
			stalls->groups.items[kept++] = *group;
	}
	stalls->groups.count = kept;
	vector_sort(&stalls->groups, by_total ? compare_by_total : compare_by_length);
	vector_sort(&stalls->list, compare_stalls);
}
