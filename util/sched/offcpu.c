#include "util/sched/offcpu.h"

#include "util/sched/names.h"
#include "util/sched/selection.h"

struct collector {
	struct machine *machine;
	struct stacks *stacks;
	const struct filter *filter;
	const struct offcpu_observer *observer;
	VECTOR(const struct stack *) trimmed; /* by the index of the whole stack */
};

/* Without the scheduler's frames, the function that waited gets the self time. */
static const struct stack *trim(struct collector *collector, const struct stack *stack)
{
	const struct stack **trimmed = vector_at(&collector->trimmed, stack->index);
	size_t skipped = 0;

	if (*trimmed)
		return *trimmed;
	while (skipped + 1 < stack->depth && is_scheduler_frame(stack->frames[skipped]))
		skipped++;
	*trimmed = !skipped ? stack
			    : stacks_intern(collector->stacks, stack->frames[skipped],
					    stack->frames + skipped, stack->depth - skipped,
					    stack->end);
	return *trimmed;
}

static const struct stack *unknown_stack(struct stacks *stacks)
{
	const struct frame *nowhere =
		frames_intern(stacks_frames(stacks), NULL, MODE_UNKNOWN, 0, false);

	return stacks_intern(stacks, nowhere, &nowhere, 0, STACK_END_AS_RECORDED);
}

static struct error *pass_part(struct collector *collector, const struct sched_wait *wait,
			       bool is_runnable)
{
	const struct sched_task *task = wait->task;
	uint64_t end = is_runnable ? wait->end : wait->ready;
	struct offcpu_part part = {
		.comm = wait->comm,
		.start = is_runnable ? wait->ready : wait->start,
		.cpu = is_runnable ? wait_last_cpu(wait) : wait->from_cpu,
		.is_runnable = is_runnable,
	};

	part.length = selected_time(collector->filter, part.start, end);
	if (!part.length || !selects_cpu(collector->filter, part.cpu))
		return NULL;
	select_span(collector->filter, &part.start, &end);
	part.thread =
		task->thread ? task->thread : machine_thread(collector->machine, -1, task->tid);
	part.stack = wait->stack ? trim(collector, wait->stack) : unknown_stack(collector->stacks);
	return collector->observer->part(collector->observer->context, &part);
}

static struct error *pass_wait(void *collector, const struct sched_wait *wait)
{
	if (task_is_idle(wait->task))
		return NULL;
	TRY(pass_part(collector, wait, false));
	return pass_part(collector, wait, true);
}

static struct error *pass_sample(void *context, const struct sample *sample, struct thread *thread)
{
	const struct offcpu_observer *observer = ((struct collector *)context)->observer;

	return observer->other_sample(observer->context, sample, thread);
}

/* The sample comes at the sleep's end, after any wait for a CPU. A total has no time or CPU. */
static struct error *pass_sleep(void *context, const struct sample *sample, struct thread *thread)
{
	const struct collector *collector = context;
	const bool is_total = sample->at.time >= FIRST_MADE_UP_TIME;
	uint64_t end = sample->at.time;
	struct offcpu_part part = { thread, thread->comm, .start = end,
				    .cpu = is_total ? -1 : sample->at.cpu };

	if (!sample->event->is_off_cpu)
		return collector->observer->other_sample ? pass_sample(context, sample, thread)
							 : NULL;
	if (is_total || sample->period > end) {
		part.length = collector->filter->times.list.count ? 0 : sample->period;
	} else {
		part.start -= sample->period;
		part.length = selected_time(collector->filter, part.start, end);
		select_span(collector->filter, &part.start, &end);
	}
	if (!part.length || !selects_cpu(collector->filter, part.cpu))
		return NULL;
	part.stack = stacks_of_sample(collector->stacks, sample, thread);
	return collector->observer->part(collector->observer->context, &part);
}
DEFINE_EACH_SAMPLE(pass_sleeps, pass_sleep)

struct error *offcpu_create_scheduler(struct session *session, struct scheduler **scheduler)
{
	const struct events *events = &session->recording->events;

	if (events->has_off_cpu_samples && !events_with_name(events, "sched:sched_switch"))
		return NULL;
	return scheduler_create(session, scheduler);
}

struct error *offcpu_run(struct session *session, struct scheduler *scheduler,
			 struct stacks *stacks, const struct filter *filter,
			 const struct offcpu_observer *observer)
{
	struct collector collector = { &session->machine, stacks, filter, observer };
	const struct sched_observer relay = {
		.context = &collector,
		.wait = pass_wait,
		.other_sample = observer->other_sample ? pass_sample : NULL,
		.leaving_stacks = stacks,
	};
	const struct tool sleeps = { &collector, .samples = pass_sleeps, .sums_periods = true };
	struct error *error =
		scheduler ? scheduler_run(scheduler, &relay) : session_run(session, &sleeps);

	vector_deinit(&collector.trimmed);
	return error;
}

struct profiler {
	struct profile *profile;
	struct event *blocked, *runnable;
};

static struct error *add_row(void *context, const struct offcpu_part *part)
{
	const struct profiler *profiler = context;
	const struct profile_row row = {
		.event = part->is_runnable ? profiler->runnable : profiler->blocked,
		.thread = part->thread,
		.comm = part->comm,
		.stack = part->stack,
		.period = part->length,
		.samples = 1,
	};

	profile_add(profiler->profile, &row,
		    &(struct sample_id){ .cpu = part->cpu, .time = part->start });
	return NULL;
}

static struct event *new_event(struct recording *recording, const char *name)
{
	struct event *event = ARENA_NEW(&recording->events.arena, struct event);

	event->name = name;
	event->attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
				  (recording_has_stacks(recording) ? PERF_SAMPLE_CALLCHAIN : 0);
	return event;
}

static void publish_event(struct events *events, struct event *event, struct event *leader)
{
	event->index = (uint32_t)events->list.count;
	event->leader = leader;
	leader->group_size++;
	vector_push(&events->list, event);
}

struct error *offcpu_read(struct profile *profile, struct scheduler *scheduler, bool as_group)
{
	struct recording *recording = profile->session->recording;
	struct profiler profiler = { profile, new_event(recording, "blocked"),
				     new_event(recording, "runnable") };

	TRY(offcpu_run(profile->session, scheduler, profile->stacks, profile->filter,
		       &(struct offcpu_observer){ .context = &profiler, .part = add_row }));
	/* Only now: the number of events affects how records are decoded. */
	profiler.blocked->group_name = "off-CPU nanoseconds";
	publish_event(&recording->events, profiler.blocked, profiler.blocked);
	publish_event(&recording->events, profiler.runnable,
		      as_group ? profiler.blocked : profiler.runnable);
	return profile_finish(profile);
}
