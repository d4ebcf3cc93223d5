/* Finds the tasks that each record is about, and applies the transition that it stands for. */
#include "util/sched/scheduler.h"

#include "util/sched/gaps.h"
#include "util/sched/transitions.h"

static void make_room_for_cpus(struct scheduler *scheduler, size_t count)
{
	while (UNLIKELY(scheduler->cpus.count < count))
		vector_add(&scheduler->cpus);
}

struct error *scheduler_create(struct session *session, struct scheduler **scheduler)
{
	CLEANUP(scheduler_destroy_cleanup) struct scheduler *made = NEW(struct scheduler);

	made->session = session;
	made->tasks.machine = &session->machine;
	TRY(sched_events_init(&made->events, session->recording));
	make_room_for_cpus(made, MIN(session->recording->features.cpus_online, LIMIT_CPUS));
	*scheduler = TAKE(made);
	return NULL;
}

void scheduler_destroy(struct scheduler *scheduler)
{
	sched_events_deinit(&scheduler->events);
	sched_tasks_deinit(&scheduler->tasks);
	vector_deinit(&scheduler->cpus);
	vector_deinit(&scheduler->losses);
	free(scheduler);
}

static void begin_at(struct scheduler *scheduler, uint64_t time)
{
	const uint64_t noted = scheduler->tasks.machine->task_notes.start;

	scheduler->first_time = noted ? MIN(noted, time) : time;
}

static inline struct sched_moment advance_to(struct scheduler *scheduler,
					     const struct sample_id *at)
{
	make_room_for_cpus(scheduler, (size_t)at->cpu + 1);
	if (UNLIKELY(!scheduler->cpus.items[at->cpu].first_time))
		scheduler->cpus.items[at->cpu].first_time = at->time;
	if (UNLIKELY(!scheduler->first_time))
		begin_at(scheduler, at->time);
	scheduler->cpus.items[at->cpu].last_time = at->time;
	scheduler->now = MAX(scheduler->now, at->time);
	return (struct sched_moment){ at->time, at->cpu };
}

/* The task that has or last had this id. */
static inline struct sched_task *task_with_id(struct scheduler *scheduler, int32_t id, int32_t cpu)
{
	if (!id)
		return scheduler_idle_task(scheduler, cpu);

	struct sched_task *task = sched_tasks_find(&scheduler->tasks, id);

	return task ? task : sched_tasks_add(&scheduler->tasks, id);
}

/* After a death, an id that runs or moves again is a new task's, even if its fork was not seen. */
static inline struct sched_task *living_task(struct scheduler *scheduler, int32_t id, int32_t cpu)
{
	struct sched_task *task = task_with_id(scheduler, id, cpu);

	return task->activity == TASK_DEAD && id ? sched_tasks_add(&scheduler->tasks, id) : task;
}

static struct sched_task *newborn_task(struct scheduler *scheduler, int32_t id, int32_t cpu)
{
	struct sched_task *task = task_with_id(scheduler, id, cpu);

	if (task->was_seen && id)
		task = sched_tasks_add(&scheduler->tasks, id);
	task->was_born = true;
	return task;
}

/* The maker of a sample other than a switch. It shows who is on a CPU that has not switched. */
static inline struct sched_task *sampled_task(struct scheduler *scheduler,
					      const struct sched_event *event,
					      const struct sample *sample, struct sched_moment at)
{
	const int32_t id = event->running_id > 0 ? event->running_id : MAX(sample->at.tid, 0);
	struct sched_task *task = task_with_id(scheduler, id, at.cpu);

	if (!scheduler->cpus.items[at.cpu].current && task->activity == TASK_UNKNOWN)
		task_found_running(scheduler, task, at);
	task_name_by_thread(task);
	return task;
}

static inline const struct stack *stack_of(struct stacks *stacks, const struct sample *sample,
					   const struct sched_task *task,
					   const struct thread *thread)
{
	if (!stacks || !event_has_stacks(sample->event))
		return NULL;
	/* A dying task's sample no longer says whose it is. */
	return stacks_of_sample(stacks, sample,
				thread->tid <= 0 && task->thread ? task->thread : thread);
}

static struct error *take_switch(struct scheduler *scheduler, const struct sched_event *event,
				 const struct sample *sample, struct thread *thread,
				 struct sched_moment at)
{
	struct sched_task *task = scheduler->cpus.items[at.cpu].current;

	if (!task || task->id != event->task.id)
		task = living_task(scheduler, event->task.id, at.cpu);
	sched_tasks_link(&scheduler->tasks, task, thread);
	sched_tasks_name(&scheduler->tasks, task, &event->task);

	struct sched_task *next = living_task(scheduler, event->next.id, at.cpu);
	struct context_switch change = {
		.next = next,
		.traced_next = &event->next,
	};

	sched_tasks_name(&scheduler->tasks, next, &event->next);
	if (!task_is_idle(task))
		change.stack = stack_of(scheduler->observer.leaving_stacks, sample, task, thread);
	TRY(task_switch_out(scheduler, task, event->state, event->task.priority, &change, at));
	return task_switch_in(scheduler, next, event->next.priority, at);
}

static struct error *take_wakeup(struct scheduler *scheduler, const struct sched_event *event,
				 const struct sample *sample, const struct thread *thread,
				 struct sched_moment at)
{
	const struct sched_observer *observer = &scheduler->observer;
	const bool is_birth = event->kind == SCHED_EVENT_WAKEUP_NEW;
	struct sched_task *waker = sampled_task(scheduler, event, sample, at);
	struct sched_task *task = is_birth ? newborn_task(scheduler, event->task.id, at.cpu)
					   : task_with_id(scheduler, event->task.id, at.cpu);
	const struct wakeup wakeup = {
		.time = at.time,
		.task = task,
		.waker = waker,
		.waker_name = waker->comm->text,
		.stack = stack_of(observer->waker_stacks, sample, waker, thread),
		.cpu = at.cpu,
		.target_cpu = event->to_cpu,
		.in_interrupt = event->in_interrupt,
		.in_softirq = event->in_softirq,
		.is_birth = is_birth,
	};

	sched_tasks_name(&scheduler->tasks, task, &event->task);
	if (!task_is_idle(task))
		task_wake(scheduler, task, &wakeup);
	if (!event->in_interrupt && !(event->in_softirq && task_is_kernel_thread(task)))
		waker->last_woken = task;
	return observer->wakeup ? observer->wakeup(observer->context, &wakeup) : NULL;
}

static struct error *take_migration(struct scheduler *scheduler, const struct sched_event *event,
				    const struct sample *sample, struct sched_moment at)
{
	const struct sched_observer *observer = &scheduler->observer;
	struct sched_task *task = living_task(scheduler, event->task.id, at.cpu);
	const struct migration migration = {
		.time = at.time,
		.task = task,
		.mover = sampled_task(scheduler, event, sample, at),
		.cpu = at.cpu,
		.from_cpu = event->from_cpu,
		.to_cpu = event->to_cpu,
	};

	sched_tasks_name(&scheduler->tasks, task, &event->task);
	if (event->from_cpu != event->to_cpu)
		task_migrate(task, event->to_cpu, at.time);
	return observer->migration ? observer->migration(observer->context, &migration) : NULL;
}

static void take_runtime(struct scheduler *scheduler, const struct sched_event *event,
			 const struct sample *sample, struct sched_moment at)
{
	if (UNLIKELY(!scheduler->cpus.items[at.cpu].current))
		sampled_task(scheduler, event, sample, at);

	struct sched_task *task = task_with_id(scheduler, event->task.id, at.cpu);

	if (task->activity == TASK_RUNNING)
		task->slice.charged += event->runtime;
}

static void take_switch_stack(struct scheduler *scheduler, const struct sample *sample,
			      const struct thread *thread, struct sched_moment at)
{
	if (thread->tid <= 0)
		return;

	struct sched_task *task = living_task(scheduler, thread->tid, at.cpu);

	task->leaving_stack = stack_of(scheduler->observer.leaving_stacks, sample, task, thread);
}

static struct error *take_other_sample(struct scheduler *scheduler, const struct sample *sample,
				       struct thread *thread)
{
	const struct sched_observer *observer = &scheduler->observer;

	/* A thread that never switches is not asleep. */
	if (thread->tid > 0 && !scheduler->tasks.in_namespace)
		task_with_id(scheduler, thread->tid, -1);
	if (sample->at.time < FIRST_MADE_UP_TIME)
		scheduler->now = MAX(scheduler->now, sample->at.time);
	return observer->other_sample ? observer->other_sample(observer->context, sample, thread)
				      : NULL;
}

static struct error *take_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct scheduler *scheduler = context;
	struct sched_event event;
	const bool readable = sched_events_read(&scheduler->events, sample, &event);

	if (event.kind == SCHED_EVENT_OTHER)
		return take_other_sample(scheduler, sample, thread);
	if (UNLIKELY(!readable || sample->at.cpu < 0)) {
		scheduler->unreadable_samples++;
		return NULL;
	}

	const struct sched_moment at = advance_to(scheduler, &sample->at);

	switch (event.kind) {
	case SCHED_EVENT_SWITCH:
		return take_switch(scheduler, &event, sample, thread, at);
	case SCHED_EVENT_MIGRATE:
		return take_migration(scheduler, &event, sample, at);
	case SCHED_EVENT_RUNTIME:
		take_runtime(scheduler, &event, sample, at);
		return NULL;
	case SCHED_EVENT_FORK:
		sched_tasks_name(&scheduler->tasks, newborn_task(scheduler, event.task.id, at.cpu),
				 &event.task);
		return NULL;
	case SCHED_EVENT_SWITCH_STACK:
		take_switch_stack(scheduler, sample, thread, at);
		return NULL;
	default:
		return take_wakeup(scheduler, &event, sample, thread, at);
	}
}
DEFINE_EACH_SAMPLE(take_samples, take_sample)

/* The task of a SWITCH or EXIT record, or NULL if the record does not say enough. */
static struct sched_task *recorded_task(struct scheduler *scheduler, const struct record *record,
					struct sched_moment *at)
{
	if (record->at.cpu < 0 || record->at.tid < 0 || !record->at.time)
		return NULL;
	*at = advance_to(scheduler, &record->at);

	struct sched_task *task = living_task(scheduler, record->at.tid, at->cpu);

	sched_tasks_link(&scheduler->tasks, task,
			 machine_thread(scheduler->tasks.machine, record->at.pid, record->at.tid));
	task_name_by_thread(task);
	return task;
}

static struct error *leave_by_record(struct scheduler *scheduler, const struct record *record,
				     struct task_state state)
{
	struct sched_moment at;
	struct sched_task *task = recorded_task(scheduler, record, &at);

	if (!task)
		return NULL;

	struct context_switch change = { .stack = TAKE(task->leaving_stack) };

	return task_switch_out(scheduler, task, state, NO_PRIORITY, &change, at);
}

/*
 * Some kernels trace nothing while certain tasks run, so that no sched_switch says when those
 * leave. The record of the next task's arrival does.
 */
static struct error *mend_switch(struct scheduler *scheduler, const struct record *record)
{
	const size_t cpu = (size_t)record->at.cpu;
	struct sched_task *silent =
		cpu < scheduler->cpus.count ? scheduler->cpus.items[cpu].current : NULL;
	struct context_switch change = { 0 };
	struct sched_moment at;

	if (!silent || silent->id == record->at.tid ||
	    silent->id != record->context_switch.other_tid)
		return NULL;

	struct sched_task *task = recorded_task(scheduler, record, &at);

	if (!task)
		return NULL;
	TRY(task_switch_out(scheduler, silent,
			    (struct task_state){ task_is_idle(silent) ? 'R' : '?' },
			    silent->slice.priority, &change, at));
	return task_switch_in(scheduler, task, NO_PRIORITY, at);
}

/*
 * SWITCH records stand in for sched_switch. Beside it they are needed in a recording of some
 * tasks, where the tracepoint misses switch-ins because it fires in the task that leaves.
 */
static struct error *take_switch_record(void *context, const struct record *record)
{
	struct scheduler *scheduler = context;
	const struct switch_record *change = &record->context_switch;
	const struct task_state state = { change->preempted ? 'R' : '?', change->preempted };
	struct sched_moment at;

	if (scheduler->events.has[SCHED_EVENT_SWITCH]) {
		if (change->out || scheduler->tasks.in_namespace)
			return NULL;
		if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
			return mend_switch(scheduler, record);
	}
	if (change->out)
		return leave_by_record(scheduler, record, state);

	struct sched_task *task = recorded_task(scheduler, record, &at);

	if (!task || scheduler->cpus.items[at.cpu].current == task)
		return NULL;
	return task_switch_in(scheduler, task, NO_PRIORITY, at);
}

/* A task's own events end when it exits, before its last switch. */
static struct error *take_exit(void *context, const struct record *record)
{
	struct scheduler *scheduler = context;
	const struct sched_task *task = sched_tasks_find(&scheduler->tasks, record->at.tid);

	if (scheduler->events.has[SCHED_EVENT_SWITCH] || !task || task->activity != TASK_RUNNING ||
	    scheduler->session->stats.records[PERF_RECORD_SWITCH_CPU_WIDE])
		return NULL;
	return leave_by_record(scheduler, record, (struct task_state){ .letter = 'X' });
}

static struct error *take_loss(void *context, const struct record *record)
{
	struct scheduler *scheduler = context;

	/* LOST_SAMPLES is the recorder's total at the end, and says nothing of when. */
	if (record->type != PERF_RECORD_LOST)
		return NULL;
	if (record->at.cpu >= 0) {
		make_room_for_cpus(scheduler, (size_t)record->at.cpu + 1);
		cpu_lose_events(scheduler, record->at.cpu);
		return NULL;
	}
	for (size_t cpu = 0; cpu < scheduler->cpus.count; cpu++)
		cpu_lose_events(scheduler, (int32_t)cpu);
	return NULL;
}

/* Every stack starts in the kernel, whose names can be read while the first rounds are. */
static struct error *take_map(void *context, const struct record *record)
{
	const struct session *session = ((const struct scheduler *)context)->session;

	/* In a pipe, the kernel's build id may be yet to come. */
	if (record->mode == MODE_KERNEL && session->machine.kernel && !session->recording->is_pipe)
		dso_prefetch(session->machine.kernel->dso);
	return NULL;
}

static bool wants_event(void *context, const struct event *event)
{
	const struct scheduler *scheduler = context;
	const enum sched_event_kind kind = sched_events_kind(&scheduler->events, event);

	return !scheduler->observer.skips_charges ||
	       (kind != SCHED_EVENT_RUNTIME && kind != SCHED_EVENT_OTHER);
}

static void add_notes(const struct scheduler *scheduler)
{
	struct notes *notes = scheduler->session->notes;

	if (scheduler->unreadable_samples)
		notes_add(notes, NOTE_INCOMPLETE,
			  "%s: %" PRIu64
			  " scheduler events do not fit their format and were skipped",
			  scheduler->session->recording->name, scheduler->unreadable_samples);
	/* 'record --off-cpu' never has wake-ups, and the manual says so. */
	if (!scheduler->events.has[SCHED_EVENT_WAKING] &&
	    !scheduler->events.has[SCHED_EVENT_WAKEUP])
		notes_add(
			notes,
			scheduler->events.has[SCHED_EVENT_SWITCH_STACK] ? NOTE_VERBOSE
									: NOTE_WARNING,
			"no wake-ups were recorded, so the wait for a CPU after a sleep counts as sleep");
	if (scheduler->lost_slices && scheduler->observer.wants_uncertain_waits)
		notes_add(notes, NOTE_INCOMPLETE,
			  "events were lost, so some waits are missing and others are uncertain");
	/* Each wait says what it lacks. */
	if (scheduler->observer.wants_uncertain_waits)
		return;
	if (scheduler->lost_slices)
		notes_add(notes, NOTE_INCOMPLETE,
			  "events are missing, so the times of %" PRIu64
			  " of the slices are unknown and count in no total",
			  scheduler->lost_slices);
	if (scheduler->missing_switches)
		notes_add(
			notes, NOTE_INCOMPLETE,
			"%" PRIu64
			" of the switches were not recorded; the slices after them are estimates in timehist, and left out elsewhere",
			scheduler->missing_switches);
}

/* Every total of time is a part of the sum of the tasks' lives. */
static struct error *check_lives(const struct scheduler *scheduler)
{
	uint64_t sum = 0;

	vector_for_each(task, &scheduler->tasks.list) {
		if (__builtin_add_overflow(sum, (*task)->since - (*task)->first_seen, &sum))
			return error_new(
				ERR_UNSUPPORTED,
				"%s: the tasks' times add up to more than the limit of 2^64 ns, at task %d",
				scheduler->session->recording->name, (*task)->tid);
	}
	return NULL;
}

struct error *scheduler_run(struct scheduler *scheduler, const struct sched_observer *observer)
{
	const struct tool tool = {
		.context = scheduler,
		.wants = wants_event,
		.samples = take_samples,
		.context_switch = take_switch_record,
		.exit = take_exit,
		.lost = take_loss,
		.mmap = observer->leaving_stacks ? take_map : NULL,
		.pace = PACE_QUICK,
	};
	const struct task_notes *noted = &scheduler->tasks.machine->task_notes;

	scheduler->observer = *observer;
	TRY(session_run(scheduler->session, &tool));
	if (!scheduler->first_time)
		scheduler->first_time = noted->start;
	scheduler->now = MAX(MAX(scheduler->now, scheduler->first_time), noted->end);
	vector_for_each(task, &scheduler->tasks.list) {
		task_name_by_thread(*task);
		TRY(task_finish(scheduler, *task));
	}
	TRY(gaps_report_sleepers(scheduler));
	add_notes(scheduler);
	return check_lives(scheduler);
}
