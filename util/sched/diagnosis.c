#include "util/sched/diagnosis.h"

static uint64_t time_running(const struct slices *slices, uint64_t from, uint64_t to)
{
	uint64_t total = 0;

	for (size_t i = slices_first_after(slices, from);
	     i < slices->list.count && slices->list.items[i]->start < to; i++)
		total += overlap_of(slices->list.items[i]->start, slices->list.items[i]->end, from,
				    to);
	return total;
}

static uint64_t asleep_during(const struct sched_wait *wait, const struct chain_link *link)
{
	return overlap_of(wait->start, wait->ready, link->start, link->end);
}

/* Some of a task's waits. */
struct wait_range {
	const struct sched_wait *const *items;
	size_t count;
};

static struct wait_range waits_during(const struct task_history *history,
				      const struct chain_link *link)
{
	const size_t first = history_first_wait_after(history, link->start);
	size_t end = first;

	while (end < history->waits.count && history->waits.items[end]->start < link->end)
		end++;
	return (struct wait_range){ end > first ? history->waits.items + first : NULL,
				    end - first };
}

static void account_waker(struct chain_link *link, const struct task_history *history)
{
	const struct wait_range waits = waits_during(history, link);
	uint64_t *spent = link->waker_spent;

	spent[TASK_RUNNING] = time_running(&history->slices, link->start, link->end);
	vector_for_each(wait, &waits) {
		spent[TASK_ASLEEP] += asleep_during(*wait, link);
		spent[TASK_RUNNABLE] +=
			overlap_of((*wait)->ready, (*wait)->end, link->start, link->end);
	}
	spent[TASK_UNKNOWN] = link->end - link->start -
			      MIN(link->end - link->start,
				  spent[TASK_RUNNING] + spent[TASK_RUNNABLE] + spent[TASK_ASLEEP]);
	for (enum task_activity activity = 0; activity < TASK_ACTIVITIES; activity++) {
		if (spent[activity] > spent[link->waker_mostly])
			link->waker_mostly = activity;
	}
}

static struct chain_link link_of(struct sites *sites, const struct sched_wait *wait, uint64_t from,
				 uint64_t to)
{
	return (struct chain_link){
		.wait = wait,
		.place = sites_of_stack(sites, wait->stack)->code,
		.reason = sites_sleep_reason(sites, wait),
		.source = sites_wake_source(sites, &wait->wakeup),
		.start = MAX(from, wait->start),
		.end = MIN(to, wait->ready),
	};
}

/* The waker's longest sleep during a link, in which it was mostly asleep. */
static struct chain_link next_link(struct sites *sites, const struct chain_link *link,
				   const struct task_history *history)
{
	const struct wait_range waits = waits_during(history, link);
	const struct sched_wait *longest = waits.items[0];

	vector_for_each(wait, &waits) {
		if (asleep_during(*wait, link) > asleep_during(longest, link))
			longest = *wait;
	}

	struct chain_link next = link_of(sites, longest, link->start, link->end);

	vector_for_each(wait, &waits) {
		if (asleep_during(*wait, link) &&
		    sites_of_stack(sites, (*wait)->stack)->code == next.place) {
			next.asleep += asleep_during(*wait, link);
			next.sleeps++;
		}
	}
	next.is_main_cause = next.asleep >= (link->end - link->start) / 2;
	return next;
}

static void follow_wakers(struct diagnosis *diagnosis, struct stalls *stalls)
{
	for (struct chain_link *link = diagnosis->links; link->source == WAKE_TASK; link++) {
		const struct sched_task *waker = link->wait->wakeup.waker;
		const struct task_history *history = timeline_history(stalls->timeline, waker);

		account_waker(link, history);
		if (link->waker_mostly == TASK_RUNNABLE)
			queueing_find(&link->waker_queueing, stalls->timeline, waker, link->start,
				      link->end);
		if (link->waker_mostly != TASK_ASLEEP || !link->is_main_cause ||
		    diagnosis->link_count == MOST_CHAIN_LINKS)
			return;
		diagnosis->links[diagnosis->link_count++] =
			next_link(&stalls->sites, link, history);
	}
}

static void count_convoys(struct diagnosis *diagnosis)
{
	for (struct chain_link *link = diagnosis->links + diagnosis->link_count - 1;
	     link > diagnosis->links; link--) {
		if (link->place && link[-1].place == link->place)
			link[-1].convoy = link->convoy + 1;
	}
}

void diagnose(struct diagnosis *diagnosis, struct stalls *stalls, const struct stall *stall,
	      const struct stall_group *group)
{
	const struct sched_wait *wait = stall->wait;

	*diagnosis = (struct diagnosis){ stall, group, stalls->sites.inlines };
	if (!wait)
		return;
	diagnosis->woken_by = sites_wake_source(&stalls->sites, &wait->wakeup);
	if (group && group->count > 1 && stall->cause == STALL_RUNNABLE)
		queueing_find(&diagnosis->usual_queueing, stalls->timeline, wait->task, 0,
			      UINT64_MAX);
	queueing_find(&diagnosis->queueing, stalls->timeline, wait->task, wait->ready, wait->end);
	if (!wait_asleep(wait))
		return;
	diagnosis->links[0] = link_of(&stalls->sites, wait, wait->start, wait->ready);
	diagnosis->links[0].asleep = wait_asleep(wait);
	diagnosis->links[0].sleeps = 1;
	diagnosis->links[0].is_main_cause = true;
	diagnosis->link_count = 1;
	follow_wakers(diagnosis, stalls);
	count_convoys(diagnosis);
}

void diagnosis_deinit(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->link_count; i++)
		queueing_deinit(&diagnosis->links[i].waker_queueing);
	queueing_deinit(&diagnosis->queueing);
	queueing_deinit(&diagnosis->usual_queueing);
}
