#include "util/sched/stalls.h"

#include "util/sched/selection.h"

/* A sleep of unknown kind that lasts this long is more likely idleness than contention. */
#define LONG_SLEEP (250 * NS_PER_MS)

static bool is_blocking(enum sleep_reason reason)
{
	return reason == SLEEP_LOCK || reason == SLEEP_DISK || reason == SLEEP_UNINTERRUPTIBLE ||
	       reason == SLEEP_FULL_PIPE || reason == SLEEP_FULL_SOCKET;
}

/* The sleep of the waker in the middle of the one that it ended; NULL if it was awake then. */
static const struct sched_wait *sleep_of_waker(const struct stalls *stalls,
					       const struct sched_wait *wait)
{
	const struct task_history *history = timeline_history(stalls->timeline, wait->wakeup.waker);
	const uint64_t middle = wait->start + wait_asleep(wait) / 2;
	const size_t at = history_first_wait_after(history, middle);
	const struct sched_wait *own = at < history->waits.count ? history->waits.items[at] : NULL;

	return own && own->start <= middle && middle < own->ready ? own : NULL;
}

/* The task had set its waker to work, or the waker was held up for most of the time. */
static bool depends_on_waker(struct stalls *stalls, const struct sched_wait *wait)
{
	if (sites_wake_source(&stalls->sites, &wait->wakeup) != WAKE_TASK)
		return false;

	const struct sched_wait *sleep = sleep_of_waker(stalls, wait);
	const bool asked = wait->last_woken == wait->wakeup.waker;

	if (!sleep)
		return asked;
	return is_blocking(sites_sleep_reason(&stalls->sites, sleep)) &&
	       (asked || wait_asleep(sleep) > wait_asleep(wait) / 2);
}

static bool is_contended(struct stalls *stalls, const struct sched_wait *wait,
			 enum sleep_reason reason)
{
	const enum wake_source source = sites_wake_source(&stalls->sites, &wait->wakeup);
	const uint64_t life = wait->task->since - wait->task->first_seen;

	switch (reason) {
	case SLEEP_UNKNOWN:
		return (source == WAKE_TASK || source == WAKE_DISK) &&
		       wait_asleep(wait) < LONG_SLEEP;
	case SLEEP_FUTEX:
		return source == WAKE_TASK && wait_asleep(wait) < MAX(LONG_SLEEP, life / 2);
	case SLEEP_SOCKET:
		return source == WAKE_NETWORK || depends_on_waker(stalls, wait);
	case SLEEP_PIPE:
	case SLEEP_CONDITION:
	case SLEEP_POLL:
		return depends_on_waker(stalls, wait);
	default:
		return is_blocking(reason);
	}
}

static enum stall_rank rank_of_sleep(struct stalls *stalls, const struct sched_wait *wait)
{
	const enum sleep_reason reason = sites_sleep_reason(&stalls->sites, wait);

	if (reason == SLEEP_TIMED)
		return RANK_TIMED_SLEEP;
	return is_contended(stalls, wait, reason) ? RANK_CONTENTION : RANK_IDLE;
}

static void add_stall(struct stalls *stalls, const struct sched_wait *wait, uint64_t start,
		      uint64_t end, enum stall_cause cause, enum stall_rank rank)
{
	if (end > start && end - start >= stalls->least)
		vector_push(&stalls->list,
			    (struct stall){ wait->task, wait->comm, start, end, end - start, cause,
					    rank, .wait = wait });
}

/* A harmless sleep and the wait for a CPU after it are two stalls, of different rank. */
static void add_wait(struct stalls *stalls, const struct sched_wait *wait)
{
	const enum stall_rank rank =
		wait_asleep(wait) ? rank_of_sleep(stalls, wait) : RANK_CONTENTION;

	if (rank == RANK_CONTENTION) {
		add_stall(stalls, wait, wait->start, wait->end,
			  wait_asleep(wait) > wait_runnable(wait) ? STALL_ASLEEP : STALL_RUNNABLE,
			  rank);
		return;
	}
	add_stall(stalls, wait, wait->start, wait->ready, STALL_ASLEEP, rank);
	add_stall(stalls, wait, wait->ready, wait->end, STALL_RUNNABLE, RANK_CONTENTION);
}

/* A slice with no charge at all is of a scheduling class that the kernel does not trace. */
static void add_slice(struct stalls *stalls, const struct slice *slice)
{
	const uint64_t length = slice_length(slice);

	if (slice->run != TIME_KNOWN || slice->is_unfinished || !slice->charged ||
	    slice->charged >= length - length / 4 || length - slice->charged < stalls->least)
		return;
	vector_push(&stalls->list,
		    (struct stall){ slice->task, slice->comm, slice->start, slice->end,
				    length - slice->charged, STALL_STOLEN, .slice = slice });
}

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	if (a->length != b->length)
		return COMPARE(b->length, a->length);
	return a->start != b->start ? COMPARE(a->start, b->start) : task_compare(a->task, b->task);
}

static uint64_t group_key(struct sites *sites, const struct stall *stall)
{
	uint64_t parts[8] = { (uintptr_t)stall->comm->text, stall->cause, stall->rank };

	if (stall->cause == STALL_ASLEEP) {
		const struct wakeup *wakeup = &stall->wait->wakeup;

		parts[3] = sites_sleep_reason(sites, stall->wait);
		parts[4] = sites_of_stack(sites, stall->wait->stack)->code;
		parts[5] = sites_wake_source(sites, wakeup);
		if (parts[5] == WAKE_TASK) {
			parts[6] = (uintptr_t)wakeup->waker_name;
			parts[7] = sites_of_stack(sites, wakeup->stack)->code;
		}
	}
	return hash_bytes(parts, sizeof(parts));
}

static void group_stalls(struct stalls *stalls)
{
	struct table groups = { 0 }, members = { 0 };

	/* So that the groups stay where the table has them. */
	vector_reserve(&stalls->groups, stalls->list.count);
	vector_for_each(stall, &stalls->list) {
		const uint64_t key = group_key(&stalls->sites, stall);
		const uint64_t member = hash_pair(key, stall->task->index);
		struct stall_group *group = table_get(&groups, key);

		if (!group) {
			group = vector_add(&stalls->groups);
			group->longest = stall;
			table_add(&groups, key, group);
		}
		if (!table_get(&members, member)) {
			table_add(&members, member, group);
			group->task_count++;
		}
		group->count++;
		group->total += stall->length;
	}
	table_deinit(&groups);
	table_deinit(&members);
}

/* Returns whether the filter selects any part of the history. */
static bool add_history(struct stalls *stalls, const struct task_history *history,
			const struct filter *filter)
{
	bool any = false;

	vector_for_each(wait, &history->waits) {
		if (!selects_wait(filter, *wait))
			continue;
		any = true;
		if (wait_length(*wait) >= stalls->least)
			add_wait(stalls, *wait);
	}
	vector_for_each(slice, &history->slices.list) {
		if (!selects_slice(filter, *slice))
			continue;
		any = true;
		add_slice(stalls, *slice);
	}
	return any;
}

void stalls_find(struct stalls *stalls, const struct timeline *timeline,
		 const struct filter *filter, uint64_t least)
{
	bool any = false;

	*stalls = (struct stalls){ .timeline = timeline, .least = least };
	stalls->sites.inlines = timeline_has_inlines(timeline);
	vector_for_each(history, &timeline->history)
		any |= add_history(stalls, history, filter);
	if (!any)
		selection_note_emptiness(filter, NULL, timeline->scheduler);
	vector_sort(&stalls->list, compare_stalls);
	group_stalls(stalls);
}

void stalls_deinit(struct stalls *stalls)
{
	sites_deinit(&stalls->sites);
	vector_deinit(&stalls->list);
	vector_deinit(&stalls->groups);
}
