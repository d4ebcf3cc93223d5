#include "util/path/span.h"

/* Threads that end no later than this after their leader are taken to have been killed with it. */
#define LONGEST_TEARDOWN (20 * NS_PER_MS)

struct wakeup history_birth(const struct task_history *history)
{
	const struct wakeup first =
		history->waits.count ? history_wait(history, 0).wakeup : (struct wakeup){ 0 };

	return first.is_birth ? first : (struct wakeup){ 0 };
}

static uint64_t end_of_task(const struct timeline *timeline, const struct sched_task *task)
{
	if (task->activity == TASK_DEAD)
		return task->since;
	return task_has_ended(task) ? MIN(task->thread->exit_time, timeline->end) : timeline->end;
}

bool path_span_of_task(struct path_span *span, const struct timeline *timeline,
		       const struct sched_task *task, uint64_t from, uint64_t to)
{
	const uint64_t birth = history_birth(timeline_history(timeline, task)).time;

	*span = (struct path_span){ task, MAX(MAX(birth, timeline->start), from),
				    MIN(end_of_task(timeline, task), to) };
	return span->start < span->end;
}

/* A process lasts as long as its leader, unless that leaves its other threads behind. */
static bool span_of_process(struct path_span *span, const struct timeline *timeline,
			    const struct sched_task *leader, uint64_t from, uint64_t to)
{
	const uint64_t leader_end = end_of_task(timeline, leader);

	path_span_of_task(span, timeline, leader, from, to);
	vector_for_each(history, &timeline->history) {
		const struct sched_task *task = history->task;

		if (!task->thread || !leader->thread ||
		    task->thread->process != leader->thread->process)
			continue;

		const uint64_t end = MIN(end_of_task(timeline, task), to);

		if (end > span->end && end - leader_end > LONGEST_TEARDOWN &&
		    history_birth(history).time < end) {
			span->task = task;
			span->end = end;
		}
	}
	return span->start < span->end;
}

/* Before its first exec, the command only waits for the recorder. */
static uint64_t launch_time(const struct thread *thread)
{
	uint64_t time = 0;

	for (const struct comm *comm = thread->comm; comm && comm->start_time;
	     comm = comm->previous)
		time = comm->start_time;
	return time;
}

static bool is_command(const struct sched_task *task)
{
	return task_in_workload(task) && task->pid == task->tid && !task->thread->is_subject &&
	       !task->thread->start_time;
}

static bool span_of_command(struct path_span *span, const struct timeline *timeline,
			    struct range times, bool *is_recorded)
{
	vector_for_each(history, &timeline->history) {
		const struct sched_task *task = history->task;

		if (!is_command(task))
			continue;
		*is_recorded = true;
		if (span_of_process(span, timeline, task,
				    MAX(times.first, launch_time(task->thread)), times.last))
			return span->is_command = true;
	}
	return false;
}

/* Of several tasks that had the id, the first. */
static bool span_of_id(struct path_span *span, const struct timeline *timeline, uint64_t id,
		       bool is_process, struct range times, bool *is_recorded)
{
	vector_for_each(history, &timeline->history) {
		const struct sched_task *task = history->task;

		if (task_is_idle(task) || (uint64_t)task->tid != id)
			continue;
		*is_recorded = true;
		if ((is_process ? span_of_process : path_span_of_task)(span, timeline, task,
								       times.first, times.last))
			return true;
	}
	return false;
}

static bool names_several(const struct ranges *ids)
{
	return ids->list.count > 1 ||
	       (ids->list.count && ids->list.items[0].first != ids->list.items[0].last);
}

struct error *path_span_choose(struct path_span *span, const struct timeline *timeline,
			       const struct filter *filter)
{
	const struct scheduler *scheduler = timeline->scheduler;
	const char *name = scheduler->session->recording->name;
	const struct ranges *ids = filter->tids.list.count ? &filter->tids : &filter->pids;
	const struct range times = filter->times.list.count ? filter->times.list.items[0]
							    : (struct range){ 0, UINT64_MAX };
	bool is_recorded = false;

	if (names_several(ids) || filter->times.list.count > 1 ||
	    (filter->tids.list.count && filter->pids.list.count))
		return error_new(
			ERR_USAGE,
			"a critical path is of one thread or process, and one span of time");
	if (!scheduler->events.has[SCHED_EVENT_WAKING] &&
	    !scheduler->events.has[SCHED_EVENT_WAKEUP])
		return error_new(
			ERR_UNSUPPORTED,
			"%s has no wake-ups, which a critical path follows; record them with 'perfscope sched record -g -- COMMAND'",
			name);
	if (ids->list.count ? span_of_id(span, timeline, ids->list.items[0].first,
					 ids == &filter->pids, times, &is_recorded)
			    : span_of_command(span, timeline, times, &is_recorded))
		return NULL;
	if (is_recorded)
		return error_new(
			ERR_UNSUPPORTED,
			"%s: the task did not live in that time; the recording runs from %.6f to %.6f",
			name, (double)timeline->start / NS_PER_S, (double)timeline->end / NS_PER_S);
	if (ids->list.count)
		return error_new(ERR_UNSUPPORTED, "%s shows nothing of task %" PRIu64, name,
				 ids->list.items[0].first);
	return error_new(
		ERR_UNSUPPORTED,
		"%s was not recorded with a command; say whose critical path with --tid or --pid",
		name);
}
