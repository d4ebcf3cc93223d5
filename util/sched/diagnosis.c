#include "util/sched/diagnosis.h"

#include "util/sched/observations.h"

#define EXACT_GROUPS 50
#define ESTIMATE_PROBES 32

/* A waker's functions are named if it ran for one part in so many. */
#define NOTABLE_SHARE 5

struct inquiry {
	const struct timeline *timeline;
	struct sites *sites;
	size_t most; /* see spans.h */
};

static void account_waker(const struct inquiry *inquiry, struct chain_link *link,
			  const struct task_history *history)
{
	struct span_walk slices =
		slices_walk(&history->slices, link->start, link->end, inquiry->most);
	struct span_walk waits = waits_walk(history, link->start, link->end, inquiry->most);
	const uint64_t whole = link->end - link->start;
	uint64_t *spent = link->waker_spent;
	struct slice slice;

	link->is_estimate = slices.is_estimate || waits.is_estimate;
	for (uint64_t time; slices_next(&history->slices, &slices, &slice, &time);)
		spent[TASK_RUNNING] += time;
	for (struct wait_share share; waits_next(history, &waits, &share);) {
		spent[TASK_ASLEEP] += share.asleep;
		spent[TASK_RUNNABLE] += share.runnable;
	}
	spent[TASK_UNKNOWN] =
		whole - MIN(whole, spent[TASK_RUNNING] + spent[TASK_RUNNABLE] + spent[TASK_ASLEEP]);
	for (enum task_activity activity = 0; activity < TASK_ACTIVITIES; activity++) {
		if (spent[activity] > spent[link->waker_mostly])
			link->waker_mostly = activity;
	}
	if (spent[TASK_RUNNING] > whole / NOTABLE_SHARE)
		link->waker_activity =
			activity_find(history, link->start, link->end, inquiry->most);
	if (link->waker_mostly == TASK_RUNNABLE)
		queueing_find(&link->waker_queueing, inquiry->timeline, history->task, link->start,
			      link->end, inquiry->most);
}

static struct chain_link link_of(const struct inquiry *inquiry, const struct sched_wait *wait,
				 uint64_t from, uint64_t to)
{
	const struct site *site = sites_of_stack(inquiry->sites, wait->stack);
	const struct task_note *call = observed_call(inquiry->timeline, wait);

	return (struct chain_link){
		.wait = *wait,
		.call = call ? call->name : site->system_call,
		.object = call && *call->object ? call->object : NULL,
		.place = site->code,
		.reason = sites_sleep_reason(inquiry->sites, wait),
		.source = sites_wake_source(inquiry->sites, &wait->wakeup),
		.start = MAX(from, wait->start),
		.end = MIN(to, wait->ready),
	};
}

/* The waker's longest sleep during a link, in which it was mostly asleep. */
static struct chain_link next_link(const struct inquiry *inquiry, const struct chain_link *link,
				   const struct task_history *history)
{
	const struct span_walk all = waits_walk(history, link->start, link->end, inquiry->most);
	struct span_walk walk = all;
	struct sched_wait longest = { history->task };
	struct wait_share share;
	uint64_t most = 0;

	while (waits_next(history, &walk, &share)) {
		const uint64_t asleep =
			overlap_of(share.wait.start, share.wait.ready, link->start, link->end);

		if (asleep > most) {
			most = asleep;
			longest = share.wait;
		}
	}

	struct chain_link next = link_of(inquiry, &longest, link->start, link->end);

	for (walk = all; waits_next(history, &walk, &share);) {
		if (share.asleep &&
		    sites_of_stack(inquiry->sites, share.wait.stack)->code == next.place) {
			next.asleep += share.asleep;
			next.sleeps++;
		}
	}
	next.is_main_cause = next.asleep >= (link->end - link->start) / 2;
	return next;
}

/* A lock with readers has several holders, and a waker that came late cannot have been the first.
 */
static bool had_other_holders(const struct inquiry *inquiry, const struct chain_link *link)
{
	return link->reason == SLEEP_LOCK &&
	       (sites_of_stack(inquiry->sites, link->wait.stack)->is_shared_lock ||
		link->waker_mostly == TASK_UNKNOWN);
}

static void follow_wakers(const struct inquiry *inquiry, struct diagnosis *diagnosis)
{
	for (struct chain_link *link = diagnosis->links; link->source == WAKE_TASK; link++) {
		const struct task_history *history =
			timeline_history(inquiry->timeline, link->wait.wakeup.waker);

		account_waker(inquiry, link, history);
		link->had_other_holders = had_other_holders(inquiry, link);
		if (link->waker_mostly != TASK_ASLEEP || !link->is_main_cause ||
		    diagnosis->link_count == MOST_CHAIN_LINKS)
			return;
		diagnosis->links[diagnosis->link_count++] = next_link(inquiry, link, history);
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

static struct episode episode_of(const struct inquiry *inquiry, const struct task_history *history,
				 const struct stall *stall)
{
	if (stall->is_episode)
		return episode_read(inquiry->sites, history, stall->place);

	const struct sched_wait wait = history_wait(history, stall->place);

	return (struct episode){ stall->place,	     stall->place,	   wait_asleep(&wait) != 0,
				 wait_asleep(&wait), wait_runnable(&wait), wait };
}

static void diagnose_wait(const struct inquiry *inquiry, struct diagnosis *diagnosis)
{
	const struct sched_wait *wait = &diagnosis->episode.wait;
	const struct stall_group *group = diagnosis->group;
	struct chain_link *own = diagnosis->links;

	diagnosis->woken_by = sites_wake_source(inquiry->sites, &wait->wakeup);
	queueing_find(&diagnosis->queueing, inquiry->timeline, wait->task, wait->ready, wait->end,
		      inquiry->most);
	if (group && group->counted.count > 1 && diagnosis->stall->cause == STALL_RUNNABLE &&
	    !diagnosis->queueing.throttling && diagnosis->queueing.idleness != IDLE_HELD_BACK)
		queueing_find(&diagnosis->usual_queueing, inquiry->timeline, wait->task,
			      wait->task->first_seen, wait->task->since, inquiry->most);
	if (!diagnosis->episode.sleeps)
		return;
	*own = link_of(inquiry, wait, wait->start, wait->ready);
	own->asleep = diagnosis->episode.asleep;
	own->sleeps = diagnosis->episode.sleeps;
	own->is_main_cause = true;
	diagnosis->link_count = 1;
	follow_wakers(inquiry, diagnosis);
	count_convoys(diagnosis);
}

void diagnose(struct diagnosis *diagnosis, struct stalls *stalls, const struct stall *stall,
	      const struct stall_group *group, size_t place)
{
	struct judge *judge = &stalls->judge;
	const struct inquiry inquiry = { judge->timeline, &judge->sites,
					 place < EXACT_GROUPS ? EXACTLY : ESTIMATE_PROBES };
	const struct task_history *history = timeline_history(judge->timeline, stall->task);

	*diagnosis = (struct diagnosis){ stall, group, judge->sites.inlines };
	if (stall->cause == STALL_STOLEN) {
		diagnosis->slice = slices_at(&history->slices, stall->place);
	} else if (stall->cause == STALL_BUSY) {
		diagnosis->activity =
			activity_find(history, stall->start, stall->end, inquiry.most);
		queueing_find(&diagnosis->queueing, judge->timeline, stall->task, stall->start,
			      stall->end, inquiry.most);
	} else {
		diagnosis->episode = episode_of(&inquiry, history, stall);
		diagnosis->habit =
			habits_at(&judge->habits, &judge->sites, history, &diagnosis->episode.wait);
		diagnosis->home = habits_of_task(&judge->habits, &judge->sites, history)->home;
		diagnose_wait(&inquiry, diagnosis);
	}
}

void diagnosis_deinit(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->link_count; i++)
		queueing_deinit(&diagnosis->links[i].waker_queueing);
	queueing_deinit(&diagnosis->queueing);
	queueing_deinit(&diagnosis->usual_queueing);
}
