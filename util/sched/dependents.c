#include "util/sched/dependents.h"

#include "util/sched/spans.h"

#define PROBES 5
#define LATER_WAITS_READ 32
#define MOST_DEPENDENTS_TRIED 48

bool sleep_is_for_requests(struct sites *sites, const struct sched_wait *wait)
{
	const enum sleep_reason reason = sites_of_stack(sites, wait->stack)->sleep;

	if (wait->began_earlier)
		return sites_of_stack(sites, wait->wakeup.stack)->brings_data;
	return reason == SLEEP_POLL || reason == SLEEP_SOCKET;
}

/* Unlike a worker that was handed a job afterwards. */
static bool awaited_answer(struct sites *sites, const struct sched_wait *wait)
{
	const enum sleep_reason reason = sites_sleep_reason(sites, wait);

	return reason == SLEEP_SOCKET || reason == SLEEP_PIPE ||
	       sites_of_stack(sites, wait->wakeup.stack)->brings_data;
}

static void try_dependent(struct dependent *best, const struct timeline *timeline,
			  struct sites *sites, const struct task_history *history,
			  const struct sched_task *task, struct range span)
{
	struct sched_wait wait;

	for (size_t i = 0; i < PROBES; i++) {
		if (history_wait_at(timeline_history(timeline, task),
				    span_probe(span.first, span.last, i, PROBES), &wait) &&
		    wait.wakeup.waker == history->task && !wait.began_earlier &&
		    sites_wake_source(sites, &wait.wakeup) == WAKE_TASK &&
		    awaited_answer(sites, &wait) &&
		    overlap_of(wait.start, wait.ready, span.first, span.last) >
			    best->end - best->start)
			*best = (struct dependent){ task, MAX(wait.start, span.first),
						    MIN(wait.ready, span.last) };
	}
}

struct dependent dependent_find(const struct timeline *timeline, struct sites *sites,
				const struct task_history *history, size_t first, size_t last,
				uint64_t from, uint64_t to)
{
	struct dependent best = { 0 };
	const struct sched_task *tried = NULL;
	size_t tries = 0;

	for (size_t i = MIN(last + LATER_WAITS_READ + 1, history->waits.count);
	     i-- > first && tries < MOST_DEPENDENTS_TRIED;) {
		const struct sched_task *woken = history_wait(history, i).last_woken;

		if (!woken || woken == tried)
			continue;
		try_dependent(&best, timeline, sites, history, woken, (struct range){ from, to });
		tried = woken;
		tries++;
	}
	return best;
}
