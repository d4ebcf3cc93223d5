#include "util/sched/timeline.h"

/* Makes room for the CPUs and tasks that the scheduler has met. */
static void keep_up(struct timeline *timeline)
{
	const struct scheduler *scheduler = timeline->scheduler;

	while (timeline->cpus.count < scheduler->cpus.count)
		vector_add(&timeline->cpus);
	for (size_t i = timeline->history.count; i < scheduler->tasks.list.count; i++)
		vector_add(&timeline->history)->task = scheduler->tasks.list.items[i];
}

static struct task_history *history_of(struct timeline *timeline, const struct sched_task *task)
{
	keep_up(timeline);
	return &timeline->history.items[task->index];
}

static struct error *add_slice(void *context, const struct slice *slice)
{
	struct timeline *timeline = context;
	struct task_history *history = history_of(timeline, slice->task);
	const struct slice *kept = arena_copy(&timeline->arena, slice, sizeof(*slice));

	vector_push(&timeline->cpus.items[slice->cpu].list, kept);
	if (!task_is_idle(slice->task))
		vector_push(&history->slices.list, kept);
	return NULL;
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
		vector_push(&history->waits, arena_copy(&timeline->arena, wait, sizeof(*wait)));
	return NULL;
}

static struct error *add_migration(void *context, const struct migration *migration)
{
	struct task_history *history = history_of(context, migration->task);

	vector_push(&history->migrations, *migration);
	return NULL;
}

struct error *timeline_read(struct timeline *timeline, struct session *session,
			    const struct stack_options *stack_options)
{
	*timeline = (struct timeline){ 0 };
	TRY(scheduler_create(session, &timeline->scheduler));
	if (stack_options && recording_has_stacks(session->recording))
		timeline->stacks = stacks_create(session, stack_options);

	const struct sched_observer observer = {
		.context = timeline,
		.switch_out = add_switch,
		.wait = add_wait,
		.last_slice = add_slice,
		.migration = add_migration,
		.leaving_stacks = timeline->stacks,
		.waker_stacks = timeline->stacks,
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
	}
	vector_deinit(&timeline->cpus);
	vector_deinit(&timeline->history);
	arena_deinit(&timeline->arena);
	stacks_destroy_cleanup(&timeline->stacks);
	scheduler_destroy_cleanup(&timeline->scheduler);
}

/* Bisects an array of pointers to items that have their end time at `offset`. */
static size_t first_ending_after(const void *pointers, size_t count, size_t offset, uint64_t time)
{
	const char *const *items = pointers;
	size_t low = 0;

	while (low < count) {
		const size_t middle = low + (count - low) / 2;

		if (*(const unaligned_u64 *)(items[middle] + offset) <= time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

size_t slices_first_after(const struct slices *slices, uint64_t time)
{
	return first_ending_after(slices->list.items, slices->list.count,
				  offsetof(struct slice, end), time);
}

size_t history_first_wait_after(const struct task_history *history, uint64_t time)
{
	return first_ending_after(history->waits.items, history->waits.count,
				  offsetof(struct sched_wait, end), time);
}
