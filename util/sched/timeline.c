#include "util/sched/timeline.h"

#define MOST_PIECES 1000000000

/* Makes room for the CPUs and tasks that the scheduler has met. */
static void keep_up(struct timeline *timeline)
{
	const struct scheduler *scheduler = timeline->scheduler;

	while (timeline->cpus.count < scheduler->cpus.count)
		vector_add(&timeline->cpus)->packing = timeline->packing;
	for (size_t i = timeline->history.count; i < scheduler->tasks.list.count; i++)
		vector_push(&timeline->history,
			    (struct task_history){ scheduler->tasks.list.items[i],
						   { timeline->packing } });
}

static struct task_history *history_of(struct timeline *timeline, const struct sched_task *task)
{
	keep_up(timeline);
	return &timeline->history.items[task->index];
}

static struct error *check_room(const struct timeline *timeline)
{
	const struct packing *packing = timeline->packing;

	if (LIKELY(packing->slices.count + packing->waits.count < MOST_PIECES))
		return NULL;
	return error_new(ERR_UNSUPPORTED, "%s passes the limit of 500 million switches",
			 timeline->scheduler->session->recording->name);
}

static struct error *add_slice(void *context, const struct slice *slice)
{
	struct timeline *timeline = context;
	struct task_history *history = history_of(timeline, slice->task);
	const uint32_t kept = packing_add_slice(timeline->packing, slice);

	vector_push(&timeline->cpus.items[slice->cpu].list, kept);
	if (!task_is_idle(slice->task))
		vector_push(&history->slices.list, kept);
	return check_room(timeline);
}

static struct error *add_switch(void *context, const struct context_switch *change)
{
	return add_slice(context, change->slice);
}

static struct error *add_wait(void *context, const struct sched_wait *wait)
{
	struct timeline *timeline = context;
	struct task_history *history = history_of(timeline, wait->task);

	if (!task_is_idle(wait->task) && (wait_length(wait) || wait->wakeup.time))
		vector_push(&history->waits, packing_add_wait(timeline->packing, wait));
	return check_room(timeline);
}

static struct error *add_migration(void *context, const struct migration *migration)
{
	struct task_history *history = history_of(context, migration->task);

	vector_push(&history->migrations,
		    (struct cpu_move){ migration->time, migration->from_cpu, migration->to_cpu });
	return NULL;
}

/* In a PID namespace only the CPU tells whose a sample is. */
static struct error *add_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct timeline *timeline = context;
	const struct scheduler *scheduler = timeline->scheduler;
	const size_t cpu = (size_t)sample->at.cpu;

	if (sample->event != timeline->sampled || thread->tid <= 0)
		return NULL;

	const struct sched_task *task =
		cpu < scheduler->cpus.count ? scheduler->cpus.items[cpu].current : NULL;

	if (!task || task->tid != thread->tid)
		return NULL;

	struct task_history *history = history_of(timeline, task);

	if (!history->samples.count || vector_last(&history->samples)->time <= sample->at.time)
		vector_push(
			&history->samples,
			(struct run_sample){ sample->at.time,
					     stacks_of_sample(timeline->stacks, sample, thread) });
	return NULL;
}

/* One event only, so that all samples weigh the same. A timer is preferred to cycles. */
static const struct event *choose_sampled(const struct recording *recording)
{
	const struct event *cycles = NULL;

	vector_for_each(event, &recording->events.list) {
		if (event_is_clock(*event))
			return *event;
		if (!cycles && (*event)->attr.type == PERF_TYPE_HARDWARE &&
		    (*event)->attr.config == PERF_COUNT_HW_CPU_CYCLES)
			cycles = *event;
	}
	return cycles;
}

struct error *timeline_read(struct timeline *timeline, struct session *session,
			    const struct stack_options *stack_options)
{
	return timeline_read_for(timeline, session, stack_options, NULL);
}

struct error *timeline_read_for(struct timeline *timeline, struct session *session,
				const struct stack_options *stack_options,
				const struct filter *filter)
{
	*timeline = (struct timeline){ .packing = NEW(struct packing) };
	TRY(scheduler_create(session, &timeline->scheduler));
	timeline->sampled = stack_options ? choose_sampled(session->recording) : NULL;
	if (timeline->sampled || (stack_options && recording_has_stacks(session->recording)))
		timeline->stacks = stacks_create(session, stack_options);

	const struct sched_observer observer = {
		.context = timeline,
		.switch_out = add_switch,
		.wait = add_wait,
		.last_slice = add_slice,
		.migration = add_migration,
		.leaving_stacks = timeline->stacks,
		.waker_stacks = timeline->stacks,
		.other_sample = add_sample,
		.wants_earlier_waits = true,
		.wants_uncertain_waits = true,
		.filter = filter,
	};

	TRY(scheduler_run(timeline->scheduler, &observer));
	keep_up(timeline);
	timeline->start = timeline->scheduler->first_time;
	timeline->end = timeline->scheduler->now;
	return NULL;
}

void timeline_deinit(struct timeline *timeline)
{
	vector_for_each(cpu, &timeline->cpus)
		vector_deinit(&cpu->list);
	vector_for_each(history, &timeline->history) {
		vector_deinit(&history->slices.list);
		vector_deinit(&history->waits);
		vector_deinit(&history->migrations);
		vector_deinit(&history->samples);
	}
	vector_deinit(&timeline->cpus);
	vector_deinit(&timeline->history);
	if (timeline->packing)
		packing_deinit(timeline->packing);
	free(TAKE(timeline->packing));
	stacks_destroy_cleanup(&timeline->stacks);
	scheduler_destroy_cleanup(&timeline->scheduler);
}

size_t slices_first_after(const struct slices *slices, uint64_t time)
{
	return packing_first_slice_after(slices->packing, slices->list.items, slices->list.count,
					 time);
}

size_t history_first_wait_after(const struct task_history *history, uint64_t time)
{
	return packing_first_wait_after(history->slices.packing, history->waits.items,
					history->waits.count, time);
}
