#include "util/sched/offcpu.h"

#include "util/sched/names.h"
#include "util/sched/selection.h"

struct collector {
	struct profile *profile;
	struct event *blocked, *runnable;
	VECTOR(const struct stack *) trimmed; /* by the index of the whole stack */
};

static bool is_scheduler_frame(const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);

	return symbol && is_scheduler_function(symbol_name(symbol));
}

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
			    : stacks_intern(collector->profile->stacks, stack->frames[skipped],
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

static void add_part(struct collector *collector, const struct sched_wait *wait,
		     const struct event *event, uint64_t start, uint64_t end)
{
	struct profile *profile = collector->profile;
	const struct sched_task *task = wait->task;
	const int32_t cpu =
		event == collector->blocked || wait->cpu < 0 ? wait->from_cpu : wait->cpu;
	const uint64_t time = selected_time(profile->filter, start, end);

	if (!time || !selects_cpu(profile->filter, cpu))
		return;

	const struct profile_row row = {
		.event = event,
		.thread = task->thread ? task->thread
				       : machine_thread(&profile->session->machine, -1, task->tid),
		.comm = wait->comm,
		.stack =
			wait->stack ? trim(collector, wait->stack) : unknown_stack(profile->stacks),
		.period = time,
		.samples = 1,
	};

	profile_add(profile, &row, &(struct sample_id){ .cpu = cpu, .time = start });
}

static struct error *add_wait(void *context, const struct sched_wait *wait)
{
	struct collector *collector = context;

	if (!task_is_idle(wait->task)) {
		add_part(collector, wait, collector->blocked, wait->start, wait->ready);
		add_part(collector, wait, collector->runnable, wait->ready, wait->end);
	}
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

struct error *offcpu_read(struct profile *profile, struct scheduler *scheduler)
{
	struct recording *recording = profile->session->recording;
	struct collector collector = { profile, new_event(recording, "blocked"),
				       new_event(recording, "runnable") };
	struct error *error = scheduler_run(
		scheduler, &(struct sched_observer){ .context = &collector,
						     .wait = add_wait,
						     .leaving_stacks = profile->stacks });

	vector_deinit(&collector.trimmed);
	TRY(error);
	/* Only now: the number of events affects how records are decoded. */
	collector.blocked->group_name = "off-CPU nanoseconds";
	publish_event(&recording->events, collector.blocked, collector.blocked);
	publish_event(&recording->events, collector.runnable, collector.blocked);
	return profile_finish(profile);
}
