#include "util/sched/stalls.h"

#include "util/sched/dependents.h"
#include "util/sched/observations.h"
#include "util/sched/ranking.h"
#include "util/sched/selection.h"
#include "util/sched/spans.h"

/* A request is a stall if it runs this long, and so many times as long as the task's others. */
#define LEAST_BUSY (20 * NS_PER_MS)
#define BUSY_FACTOR 20

struct search {
	struct stalls *stalls;
	struct sites *sites;
	const struct filter *filter;
	const struct task_history *history;
	struct table groups;
	struct table told; /* sleeps, by task and place, that explain another task's stall */
	bool workload_leads;
};

static uint64_t sleep_key(struct sites *sites, const struct sched_wait *wait)
{
	return hash_pair(sites_of_stack(sites, wait->stack)->code, wait->task->index);
}

static uint64_t group_key(struct search *search, const struct stall *stall,
			  const struct sched_wait *sleep, bool in_workload)
{
	const bool is_throttled = stall->verdict.evidence == EVIDENCE_THROTTLED;
	uint64_t parts[8] = { (uintptr_t)stall->comm->text,
			      stall->cause * 4U + in_workload * 2U + is_throttled,
			      stall->verdict.rank };

	if (stall->cause == STALL_ASLEEP) {
		parts[3] = sites_sleep_reason(search->sites, sleep);
		parts[4] = sites_of_stack(search->sites, sleep->stack)->code;
		parts[5] = sites_wake_source(search->sites, &sleep->wakeup);
		if (parts[5] == WAKE_TASK) {
			parts[6] = (uintptr_t)sleep->wakeup.waker_name;
			parts[7] = sites_of_stack(search->sites, sleep->wakeup.stack)->code;
		}
	}
	return hash_bytes(parts, sizeof(parts));
}

/* Stalls come task by task. */
static void count_stall(struct stall_count *count, const struct stall *stall)
{
	count->count++;
	count->total += stall->length;
	count->task_count += count->last_task != stall->task;
	count->last_task = stall->task;
}

/* `sleep` is the stall's wait, if it was asleep. */
static void add_stall(struct search *search, const struct stall *stall,
		      const struct sched_wait *sleep)
{
	struct stalls *stalls = search->stalls;
	const bool is_long = stall->length >= stalls->options.least;

	if (!stall->length || (!is_long && !stall_is_suspect(stall)) ||
	    (stalls->options.admits && !stalls->options.admits(stalls->options.context, stall)))
		return;

	const bool in_workload = search->workload_leads && task_in_workload(stall->task);
	const uint64_t key = group_key(search, stall, sleep, in_workload);
	struct stall_group *group = table_get(&search->groups, key);

	if (!group) {
		group = ARENA_NEW(&stalls->arena, struct stall_group);
		group->in_workload = in_workload;
		table_add(&search->groups, key, group);
		vector_push(&stalls->groups, group);
	}
	if (stall->length > group->longest.length ||
	    (stall->length == group->longest.length && stall->start < group->longest.start))
		group->longest = *stall;
	count_stall(&group->all, stall);
	if (is_long || stalls->options.order == STALLS_BY_TOTAL)
		count_stall(&group->counted, stall);
	if (is_long && stalls->options.lists_each)
		vector_push(&stalls->list, *stall);
}

static struct stall_verdict judge_queueing(const struct search *search,
					   const struct sched_wait *wait)
{
	if (observed_throttling(search->stalls->judge.timeline, wait))
		return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_THROTTLED };
	if (wait->is_uncertain)
		return (struct stall_verdict){ RANK_UNEXPLAINED, EVIDENCE_EVENTS_MISSING };
	return (struct stall_verdict){ RANK_CONTENTION };
}

static void add_queueing(struct search *search, const struct sched_wait *wait, size_t place,
			 uint64_t start)
{
	add_stall(search,
		  &(struct stall){ wait->task, wait->comm, start, wait->end, wait->end - start,
				   STALL_RUNNABLE, judge_queueing(search, wait), (uint32_t)place },
		  NULL);
}

static void remember_cause(struct search *search, const struct sched_wait *wait)
{
	const struct timeline *timeline = search->stalls->judge.timeline;
	struct sched_wait cause;

	if (wait_asleep(wait) >= search->stalls->options.least &&
	    sites_wake_source(search->sites, &wait->wakeup) == WAKE_TASK &&
	    history_wait_at(timeline_history(timeline, wait->wakeup.waker),
			    wait->start + wait_asleep(wait) / 2, &cause) &&
	    !table_get(&search->told, sleep_key(search->sites, &cause)))
		table_add(&search->told, sleep_key(search->sites, &cause), search);
}

/* A harmless sleep and the wait for a CPU after it are two stalls, of different rank. */
static void add_episode(struct search *search, const struct episode *episode)
{
	const struct sched_wait *wait = &episode->wait;
	struct stall stall = { wait->task,
			       wait->comm,
			       wait->start,
			       wait->end,
			       wait_length(wait),
			       STALL_ASLEEP,
			       .place = (uint32_t)episode->first,
			       .is_episode = true };

	if (episode->sleeps) {
		stall.verdict = judge_sleep(&search->stalls->judge, search->history, episode);
		search->stalls->has_go |= sites_of_stack(search->sites, wait->stack)->is_go;
	}
	if (stall_is_suspect(&stall)) {
		if (episode->sleeps <= 1 && episode->asleep <= episode->runnable) {
			add_queueing(search, wait, episode->first, wait->start);
			return;
		}
		add_stall(search, &stall, wait);
		if (stall.verdict.rank == RANK_CONTENTION)
			remember_cause(search, wait);
		return;
	}
	stall.end = wait->ready;
	stall.length = wait_asleep(wait);
	add_stall(search, &stall, wait);
	for (size_t i = episode->first; i <= episode->last; i++) {
		const struct sched_wait part = history_wait(search->history, i);

		if (selects_wait(search->filter, &part))
			add_queueing(search, &part, i, part.ready);
	}
}

/* From a wait for requests to the next, or to a long sleep. */
struct request_run {
	size_t first; /* the place of that sleep */
	struct sched_wait sleep;
	uint64_t ran, slept, resumed;
	bool is_open;
};

static void add_request(struct search *search, const struct request_run *run, size_t next)
{
	struct judge *judge = &search->stalls->judge;
	const struct sched_task *task = search->history->task;
	const uint64_t others =
		task->spent[TASK_RUNNING] - MIN(run->ran, task->spent[TASK_RUNNING]);

	if (!run->is_open || run->ran < LEAST_BUSY)
		return;

	const size_t sleeps =
		habits_of_task(&judge->habits, search->sites, search->history)->sleeps;
	const struct dependent other =
		dependent_find(judge->timeline, search->sites, search->history, run->first + 1,
			       next, run->sleep.end, run->resumed);
	struct stall stall = { task,
			       run->sleep.comm,
			       other.start,
			       other.end,
			       other.end - other.start,
			       STALL_BUSY,
			       { RANK_CONTENTION, EVIDENCE_HELD_UP_OTHERS, other.task },
			       (uint32_t)run->first };

	if (others / MAX(sleeps, 1) > run->ran / BUSY_FACTOR)
		return;
	/* A client on another machine leaves no trace of its wait. */
	if (stall.length < LEAST_BUSY) {
		if (sites_wake_source(search->sites, &run->sleep.wakeup) != WAKE_NETWORK)
			return;
		stall.start = run->sleep.end;
		stall.end = run->resumed;
		stall.length = stall.end - stall.start;
		stall.verdict = (struct stall_verdict){ RANK_UNEXPLAINED };
	}

	struct sched_wait span = run->sleep;

	span.start = stall.start;
	span.end = stall.end;
	if (stall.length >= search->stalls->options.least && selects_wait(search->filter, &span))
		add_stall(search, &stall, NULL);
}

/* Brief sleeps on the way, as for a page or a lock, do not end a request's run. */
static bool ends_run(const struct search *search, struct request_run *run,
		     const struct sched_wait *wait)
{
	if (task_state_is_runnable(wait->state))
		return false;
	run->slept += wait_asleep(wait);
	return !run->is_open || sleep_is_for_requests(search->sites, wait) ||
	       wait_asleep(wait) >= LEAST_BUSY || run->slept > MAX(run->ran, LEAST_BUSY);
}

static void follow_request(struct search *search, struct request_run *run,
			   const struct episode *episode)
{
	const struct sched_wait *wait = &episode->wait;

	run->ran += wait->start - run->resumed;
	run->resumed = wait->start;
	run->is_open &= wait->whole == TIME_KNOWN && !wait->is_cut;
	if (ends_run(search, run, wait)) {
		add_request(search, run, episode->first);
		*run = (struct request_run){
			episode->last, *wait,
			.is_open = !wait->is_cut && sleep_is_for_requests(search->sites, wait)
		};
	}
	run->resumed = wait->end;
}

/* A slice with no charge at all is of a scheduling class that the kernel does not trace. */
static void add_slice(struct search *search, const struct slice *slice, size_t place)
{
	const uint64_t length = slice_length(slice);

	if (slice->run != TIME_KNOWN || slice->is_unfinished || !slice->charged ||
	    slice->charged >= length - length / 4 ||
	    length - slice->charged < search->stalls->options.least)
		return;
	add_stall(search,
		  &(struct stall){ slice->task, slice->comm, slice->start, slice->end,
				   length - slice->charged, STALL_STOLEN,
				   .place = (uint32_t)place },
		  NULL);
}

static void add_history(struct search *search, const struct task_history *history)
{
	const struct stall_options *options = &search->stalls->options;
	struct request_run run = { 0 };

	search->history = history;
	for (size_t i = 0; i < history->waits.count;) {
		const struct episode episode = episode_read(search->sites, history, i);

		i = episode.last + 1;
		follow_request(search, &run, &episode);
		if (!selects_wait(search->filter, &episode.wait))
			continue;
		search->stalls->has_tasks = true;
		if (!options->skips_short || wait_length(&episode.wait) >= options->least)
			add_episode(search, &episode);
	}
	for (size_t i = 0; i < history->slices.list.count; i++) {
		const struct slice slice = slices_at(&history->slices, i);

		if (!selects_slice(search->filter, &slice))
			continue;
		search->stalls->has_tasks = true;
		add_slice(search, &slice, i);
	}
}

/* A lock holder's sleep is told in the explanation of its victim's stall, which should lead. */
static void demote_if_told(struct search *search, struct stall *stall)
{
	if (stall->cause != STALL_ASLEEP || stall->verdict.evidence != EVIDENCE_HELD_UP_OTHERS)
		return;

	const struct sched_wait wait = history_wait(
		timeline_history(search->stalls->judge.timeline, stall->task), stall->place);

	if (table_get(&search->told, sleep_key(search->sites, &wait)))
		stall->verdict.rank = RANK_UNEXPLAINED;
}

void stalls_find(struct stalls *stalls, const struct timeline *timeline,
		 const struct filter *filter, const struct stall_options *options)
{
	*stalls = (struct stalls){ .judge.timeline = timeline,
				   .options = *options,
				   .has_gaps = timeline->scheduler->losses.count != 0 };
	stalls->judge.sites.inlines = timeline_has_inlines(timeline);

	struct search search = { stalls, &stalls->judge.sites, filter };

	search.workload_leads =
		!selects_some_tasks(filter) && workload_should_lead(timeline, search.sites);
	stalls->leads_with_workload = search.workload_leads;
	vector_for_each(history, &timeline->history)
		add_history(&search, history);
	vector_for_each(group, &stalls->groups)
		demote_if_told(&search, &(*group)->longest);
	vector_for_each(stall, &stalls->list)
		demote_if_told(&search, stall);
	table_deinit(&search.groups);
	table_deinit(&search.told);
	if (!stalls->has_tasks)
		selection_note_emptiness(filter, NULL, timeline->scheduler);
	stalls_rank(stalls);
}

void stalls_deinit(struct stalls *stalls)
{
	judge_deinit(&stalls->judge);
	vector_deinit(&stalls->list);
	vector_deinit(&stalls->groups);
	vector_deinit(&stalls->short_groups);
	arena_deinit(&stalls->arena);
}
