#include "util/sched/gaps.h"

#include "util/sched/selection.h"

static struct error *report(const struct scheduler *scheduler, const struct sched_wait *wait)
{
	const struct sched_observer *observer = &scheduler->observer;

	return observer->wait ? observer->wait(observer->context, wait) : NULL;
}

void gaps_keep_wait(struct sched_task *task, uint64_t until)
{
	struct sched_wait *kept = &task->kept_wait;

	if (task_is_idle(task))
		return;
	if (!kept->task && task->wait.whole == TIME_KNOWN) {
		*kept = task->wait;
		kept->task = task;
		kept->end = MAX(until, task->since);
	} else if (kept->task && kept->delay != TIME_KNOWN && task->wait.wakeup.time) {
		kept->wakeup = task->wait.wakeup;
		kept->ready = task->wait.ready;
		kept->end = MAX(until, task->since);
		kept->delay = TIME_KNOWN;
	}
}

/* `limit` is the start of whatever is known to have come next. */
static struct error *report_kept(struct scheduler *scheduler, struct sched_task *task,
				 uint64_t limit)
{
	struct sched_wait kept = task->kept_wait;

	task->kept_wait.task = NULL;
	if (!kept.task || !scheduler->observer.wants_uncertain_waits)
		return NULL;
	kept.end = MAX(MIN(kept.end, limit), kept.start);
	kept.ready = kept.delay == TIME_KNOWN ? MIN(kept.ready, kept.end) : kept.end;
	kept.is_cut = true;
	return report(scheduler, &kept);
}

struct error *gaps_report_kept(struct scheduler *scheduler, struct sched_task *task)
{
	return report_kept(scheduler, task, task->slice.start);
}

/* Joins the two recorded ends. A second wake-up would show that the task ran in between. */
static bool bridge(struct sched_wait *wait, const struct sched_wait *kept)
{
	const bool was_runnable = kept->delay == TIME_KNOWN;

	if (was_runnable && (wait->wakeup.time || wait->is_unfinished))
		return false;
	if (was_runnable) {
		wait->wakeup = kept->wakeup;
		wait->ready = MIN(kept->ready, wait->end);
		wait->delay = TIME_KNOWN;
	}
	wait->start = MIN(kept->start, wait->ready);
	wait->comm = kept->comm;
	wait->stack = kept->stack;
	wait->last_woken = kept->last_woken;
	wait->from_cpu = kept->from_cpu;
	wait->state = kept->state;
	wait->is_uncertain = true;
	return true;
}

/* Whether the task has been off the CPU since before the recording, as far as that shows. */
static bool began_earlier(const struct scheduler *scheduler, const struct sched_task *task)
{
	return !task->has_run && !task->was_born && !task_is_idle(task) &&
	       !(task->thread && task->thread->start_time) && !scheduler->events.lacks_cpus &&
	       scheduler->first_time < task->wait.start;
}

struct error *gaps_report_wait(struct scheduler *scheduler, struct sched_task *task)
{
	const struct sched_observer *observer = &scheduler->observer;
	struct sched_wait wait = task->wait;
	const bool after_loss = wait.whole == TIME_LOST;

	if (task->kept_wait.task && observer->wants_uncertain_waits &&
	    bridge(&wait, &task->kept_wait)) {
		task->kept_wait.task = NULL;
	} else if (observer->wants_earlier_waits && began_earlier(scheduler, task) &&
		   (!after_loss || observer->wants_uncertain_waits)) {
		wait.start = scheduler->first_time;
		wait.state = (struct task_state){ .letter = '?' };
		wait.began_earlier = true;
		wait.is_uncertain = after_loss;
	}
	TRY(report_kept(scheduler, task, wait.start));
	return report(scheduler, &wait);
}

/* Every thread of the machine is listed, so only those that were asked for are of interest. */
static bool is_chosen(const struct scheduler *scheduler, const struct thread *thread)
{
	const struct filter *filter = scheduler->observer.filter;

	if (thread->is_subject)
		return true;
	return filter && selects_some_tasks(filter) && !thread->in_workload &&
	       scheduler->events.is_of_all_tasks &&
	       filter_allows_task(filter, thread, thread->comm);
}

struct error *gaps_report_sleepers(struct scheduler *scheduler)
{
	const struct machine *machine = scheduler->tasks.machine;

	if (!scheduler->observer.wants_earlier_waits || scheduler->events.lacks_cpus ||
	    scheduler->tasks.in_namespace || !scheduler->first_time ||
	    (scheduler->losses.count && !scheduler->observer.wants_uncertain_waits))
		return NULL;
	vector_for_each(entry, &machine->threads) {
		const struct thread *thread = *entry;

		if (thread->tid <= 0 || thread->start_time || thread->exited ||
		    thread->comm->is_placeholder ||
		    machine_find_thread(machine, thread->tid) != thread ||
		    sched_tasks_find(&scheduler->tasks, thread->tid) ||
		    !is_chosen(scheduler, thread))
			continue;

		const struct sched_task *task = sched_tasks_add(&scheduler->tasks, thread->tid);

		TRY(report(scheduler,
			   &(struct sched_wait){ task, task->comm, scheduler->first_time,
						 scheduler->now, scheduler->now, .from_cpu = -1,
						 .cpu = -1, .state.letter = '?',
						 .is_unfinished = true, .began_earlier = true,
						 .is_uncertain = scheduler->losses.count != 0 }));
	}
	return NULL;
}
