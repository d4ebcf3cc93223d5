#include "util/sched/episodes.h"

/* Enough to test a condition and call the kernel again, while stacks are being recorded. */
#define LONGEST_RETRY (200 * NS_PER_US)

static bool may_be_retried(struct sites *sites, const struct sched_wait *wait)
{
	return wait->stack && wait_asleep(wait) && !wait->is_unfinished &&
	       sites_wake_source(sites, &wait->wakeup) == WAKE_TIMER;
}

/* Takes in the next sleep, if the task did next to nothing before it and woke no one. */
static bool extend(struct episode *episode, struct sites *sites, const struct task_history *history)
{
	struct sched_wait *whole = &episode->wait;
	uint64_t ran = 0, runnable = 0, resumed = whole->end;

	for (size_t i = episode->last + 1; i < history->waits.count; i++) {
		const struct sched_wait next = history_wait(history, i);

		ran += next.start - resumed;
		resumed = next.end;
		runnable += wait_runnable(&next);
		if (ran > LONGEST_RETRY || next.last_woken)
			return false;
		if (task_state_is_runnable(next.state))
			continue;
		if (sites_of_stack(sites, next.stack)->code !=
		    sites_of_stack(sites, whole->stack)->code)
			return false;
		episode->last = i;
		episode->sleeps++;
		episode->asleep += wait_asleep(&next);
		episode->runnable += runnable;
		whole->ready = next.ready;
		whole->end = next.end;
		whole->wakeup = next.wakeup;
		whole->cpu = next.cpu;
		whole->is_unfinished = next.is_unfinished;
		whole->is_cut = next.is_cut;
		whole->is_uncertain |= next.is_uncertain;
		return true;
	}
	return false;
}

struct episode episode_read(struct sites *sites, const struct task_history *history, size_t first)
{
	struct episode episode = { first, first, .wait = history_wait(history, first) };

	episode.asleep = wait_asleep(&episode.wait);
	episode.runnable = wait_runnable(&episode.wait);
	episode.sleeps = episode.asleep != 0;
	while (may_be_retried(sites, &episode.wait) && extend(&episode, sites, history))
		;
	return episode;
}
