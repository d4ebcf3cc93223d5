#include "util/sched/transitions.h"

#include "util/sched/gaps.h"
#include "util/sched/selection.h"

/* Returns the time of the change: a record that came late cannot take a task back in time. */
static inline uint64_t change_activity(struct sched_task *task, enum task_activity activity,
				       uint64_t time)
{
	if (UNLIKELY(!task->was_seen)) {
		task->was_seen = true;
		task->first_seen = task->since = time;
	}
	time = MAX(time, task->since);
	task->spent[task->activity] += time - task->since;
	task->since = time;
	task->activity = activity;
	return time;
}

static bool is_waiting(const struct sched_task *task)
{
	return task->activity == TASK_ASLEEP || task->activity == TASK_RUNNABLE;
}

/* What the task has done since its last change is not known. */
static void forget(struct scheduler *scheduler, struct sched_task *task, enum certainty certainty)
{
	if (task->activity == TASK_RUNNING)
		scheduler->cpus.items[task->slice.cpu].current = NULL;
	task->activity = TASK_UNKNOWN;
	task->wait = (struct sched_wait){ .from_cpu = -1, .whole = certainty, .delay = certainty };
	task->early_wakeup.time = 0;
}

/* A loss costs nothing for each task until that task is next heard of. */
static inline void take_in_losses(struct scheduler *scheduler, struct sched_task *task)
{
	if (LIKELY(task->losses_seen == scheduler->losses.count) || task_is_idle(task))
		return;
	if (is_waiting(task))
		gaps_keep_wait(task, scheduler->losses.items[task->losses_seen]);
	task->losses_seen = scheduler->losses.count;
	if (is_waiting(task) || task->activity == TASK_UNKNOWN)
		forget(scheduler, task, TIME_LOST);
}

struct sched_task *scheduler_idle_task(struct scheduler *scheduler, int32_t cpu)
{
	struct sched_task **idle = &scheduler->cpus.items[cpu].idle;

	if (UNLIKELY(!*idle))
		*idle = sched_tasks_add(&scheduler->tasks, 0);
	return *idle;
}

/* Closes the wait so that start <= ready <= end, with its unknown parts empty. */
static inline void end_wait(struct sched_task *task, enum task_activity next,
			    struct sched_moment at)
{
	struct sched_wait *wait = &task->wait;

	/* sched_waking can fire on another CPU while the task is still on its way to sleep. */
	if (task->activity == TASK_ASLEEP && task->early_wakeup.time && next == TASK_RUNNING) {
		task->activity = TASK_RUNNABLE;
		wait->wakeup = task->early_wakeup;
		wait->ready = wait->start;
		wait->delay = TIME_KNOWN;
	}
	wait->task = task;
	wait->cpu = at.cpu;
	wait->end = change_activity(task, next, at.time);
	if (wait->delay != TIME_KNOWN)
		wait->ready = wait->end;
	if (wait->whole != TIME_KNOWN) {
		wait->start = wait->ready;
		wait->comm = task->comm;
	}
}

static inline void begin_slice(struct scheduler *scheduler, struct sched_task *task,
			       struct sched_moment at)
{
	struct sched_cpu *cpu = &scheduler->cpus.items[at.cpu];

	if (UNLIKELY(cpu->current))
		forget(scheduler, cpu->current, TIME_LOST);
	end_wait(task, TASK_RUNNING, at);
	task->slice = (struct slice){
		.task = task, .start = task->since, .cpu = at.cpu, .priority = NO_PRIORITY
	};
	task->early_wakeup.time = 0;
	task->last_woken = NULL;
	cpu->current = task;
	cpu->was_busy |= !task_is_idle(task);
}

void task_found_running(struct scheduler *scheduler, struct sched_task *task,
			struct sched_moment at)
{
	const enum certainty certainty = scheduler->cpus.items[at.cpu].unknown_start;

	forget(scheduler, task, certainty);
	begin_slice(scheduler, task, at);
	task->has_run = true;
	task->slice.run = certainty;
}

static inline struct error *report_wait(struct scheduler *scheduler, struct sched_task *task)
{
	const struct sched_observer *observer = &scheduler->observer;

	if (UNLIKELY(task->wait.whole != TIME_KNOWN))
		return gaps_report_wait(scheduler, task);
	return observer->wait ? observer->wait(observer->context, &task->wait) : NULL;
}

struct error *task_switch_in(struct scheduler *scheduler, struct sched_task *task, int16_t priority,
			     struct sched_moment at)
{
	take_in_losses(scheduler, task);
	if (UNLIKELY(task->activity == TASK_RUNNING))
		forget(scheduler, task, TIME_LOST);
	begin_slice(scheduler, task, at);
	task->slice.run = TIME_KNOWN;
	task->slice.priority = priority;
	task->slice.is_real_time = priority_is_real_time(priority);
	TRY(report_wait(scheduler, task));
	task->has_run = true;
	return NULL;
}

static enum task_activity activity_after(struct task_state state)
{
	if (task_state_is_runnable(state))
		return TASK_RUNNABLE;
	return task_state_is_dead(state) ? TASK_DEAD : TASK_ASLEEP;
}

/* Field by field: for a compound literal of this size, compilers emit a slow string store. */
static void begin_wait(struct sched_task *task, const struct stack *stack)
{
	const bool ready = task->activity == TASK_RUNNABLE && !task_is_idle(task);
	struct sched_wait *wait = &task->wait;

	wait->comm = task->comm;
	wait->start = wait->ready = task->since;
	wait->migrated = 0;
	wait->stack = stack;
	wait->last_woken = task->last_woken;
	wait->wakeup = (struct wakeup){ 0 };
	wait->from_cpu = wait->cpu = task->slice.cpu;
	wait->whole = TIME_KNOWN;
	wait->delay = ready ? TIME_KNOWN : TIME_UNRECORDED;
	wait->state = task->slice.state;
}

static bool is_shown(const struct scheduler *scheduler, const struct sched_task *task,
		     struct sched_moment at)
{
	const struct filter *filter = scheduler->observer.filter;
	uint64_t start = task->since, end = MAX(at.time, task->since);

	return !filter || (selects_task(filter, task, task->comm) && selects_cpu(filter, at.cpu) &&
			   select_span(filter, &start, &end));
}

static struct estimate estimate_times(struct scheduler *scheduler, const struct sched_task *task,
				      struct sched_moment at)
{
	const struct sched_task *expected = scheduler->cpus.items[at.cpu].current;
	const struct sched_wait *wait = &task->wait;

	if (!expected || expected->slice.run != TIME_KNOWN ||
	    (scheduler->losses.count && wait->whole == TIME_LOST))
		return (struct estimate){ 0 };
	scheduler->missing_switches += is_shown(scheduler, task, at);
	scheduler->last_missing_switch = at.time;
	return (struct estimate){
		.out = is_waiting(task) && wait->whole == TIME_KNOWN ? wait->start : 0,
		.ready = is_waiting(task) && wait->delay == TIME_KNOWN ? wait->ready : 0,
		.in = expected->slice.start,
	};
}

static inline void take_last_priority(struct slice *slice, int16_t priority)
{
	if (slice->priority == NO_PRIORITY)
		slice->priority = priority;
	/* Kernels before 6.8 trace no charges while a task is real-time. */
	if (UNLIKELY(priority_is_real_time(priority) != slice->is_real_time)) {
		slice->is_real_time = true;
		slice->charged = 0;
	}
}

struct error *task_switch_out(struct scheduler *scheduler, struct sched_task *task,
			      struct task_state state, int16_t priority,
			      struct context_switch *change, struct sched_moment at)
{
	const struct sched_observer *observer = &scheduler->observer;
	struct sched_cpu *cpu = &scheduler->cpus.items[at.cpu];
	struct slice *slice = &task->slice;

	take_in_losses(scheduler, task);
	if (UNLIKELY(cpu->current != task)) {
		change->estimate = estimate_times(scheduler, task, at);
		if (is_waiting(task))
			gaps_keep_wait(task, change->estimate.in);
		task_found_running(scheduler, task, at);
	}
	if (UNLIKELY(task->kept_wait.task))
		TRY(gaps_report_kept(scheduler, task));
	cpu->current = NULL;
	if (change->next)
		cpu->unknown_start = TIME_LOST;
	if (UNLIKELY(slice->run == TIME_LOST || task->wait.whole == TIME_LOST))
		scheduler->lost_slices += !change->estimate.in && is_shown(scheduler, task, at);

	slice->state = state;
	slice->comm = task->comm;
	slice->end = change_activity(task, activity_after(state), at.time);
	take_last_priority(slice, priority);
	change->slice = slice;
	change->wait = &task->wait;
	if (observer->switch_out)
		TRY(observer->switch_out(observer->context, change));
	begin_wait(task, change->stack);
	return NULL;
}

/* Whether a runnable task's turn could have come and gone without a trace. */
static bool may_have_run_unseen(const struct scheduler *scheduler, const struct sched_task *task)
{
	const struct sched_wait *wait = &task->wait;

	if (task->activity != TASK_RUNNABLE || task_is_idle(task))
		return false;
	if (scheduler->last_missing_switch > wait->ready)
		return true;
	if (wait->cpu < 0 || (size_t)wait->cpu >= scheduler->cpus.count)
		return false;

	const uint64_t recorded_from = scheduler->cpus.items[wait->cpu].first_time;

	return !recorded_from || recorded_from > wait->ready;
}

void task_wake(struct scheduler *scheduler, struct sched_task *task, const struct wakeup *wakeup)
{
	take_in_losses(scheduler, task);
	/* To be woken again, it must have run. */
	if (task->wait.wakeup.time && may_have_run_unseen(scheduler, task)) {
		gaps_keep_wait(task, 0);
		forget(scheduler, task, TIME_UNRECORDED);
		task->has_run = true;
	}
	if (task->activity == TASK_RUNNING)
		task->early_wakeup = *wakeup;
	if (task->activity == TASK_RUNNING || task->activity == TASK_RUNNABLE)
		return;
	if (wakeup->is_birth) {
		task->wait.whole = TIME_UNRECORDED;
		task->was_born = true;
	}
	task->wait.wakeup = *wakeup;
	task->wait.cpu = wakeup->target_cpu;
	task->wait.ready = change_activity(task, TASK_RUNNABLE, wakeup->time);
	task->wait.delay = TIME_KNOWN;
}

void task_migrate(struct sched_task *task, int32_t cpu, uint64_t time)
{
	if (task->activity != TASK_RUNNABLE)
		return;
	task->wait.migrated = time;
	task->wait.cpu = cpu;
}

void cpu_lose_events(struct scheduler *scheduler, int32_t cpu)
{
	struct sched_cpu *loser = &scheduler->cpus.items[cpu];

	if (loser->current)
		forget(scheduler, loser->current, TIME_LOST);
	if (loser->idle)
		forget(scheduler, loser->idle, TIME_LOST);
	loser->unknown_start = TIME_LOST;
	vector_push(&scheduler->losses, loser->last_time);
}

struct error *task_finish(struct scheduler *scheduler, struct sched_task *task)
{
	const struct sched_observer *observer = &scheduler->observer;

	if (!task->was_seen || task->activity == TASK_DEAD)
		return NULL;
	take_in_losses(scheduler, task);
	if (may_have_run_unseen(scheduler, task)) {
		gaps_keep_wait(task, 0);
		forget(scheduler, task, TIME_UNRECORDED);
	}
	if (task->activity == TASK_RUNNING)
		TRY(gaps_report_kept(scheduler, task));
	if ((is_waiting(task) && !task_is_idle(task)) || task->kept_wait.task) {
		task->wait.is_unfinished = true;
		end_wait(task, task->activity, (struct sched_moment){ scheduler->now, -1 });
		return report_wait(scheduler, task);
	}
	task->slice.end = change_activity(task, task->activity, scheduler->now);
	if (task->activity != TASK_RUNNING || !observer->last_slice)
		return NULL;
	task->slice.comm = task->comm;
	task->slice.state = (struct task_state){ .letter = 'R' };
	task->slice.is_unfinished = true;
	return observer->last_slice(observer->context, &task->slice);
}
