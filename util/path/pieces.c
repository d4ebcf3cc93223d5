#include "util/path/pieces.h"

#define KTHREADD_TID 2

/* How far back in a task's running time a sample speaks for slices that were too short for one. */
#define PERIODS_OF_REACH 4

struct life_builder {
	struct path_graph *graph;
	struct life *life;
	const struct task_history *history;
	uint64_t limit;	 /* the life goes no further */
	uint64_t period; /* of the samples; 0 if there are none, or it is not a time */
	size_t next_sample;
	const struct comm *comm;	     /* of the latest piece */
	VECTOR(const struct comm *) renames; /* those yet to come, the next one last */
};

static uint64_t sampling_period(const struct event *event)
{
	if (!event || !event->attr.sample_period)
		return 0;
	if (event->attr.flags & ATTR_FREQ)
		return NS_PER_S / event->attr.sample_period;
	return event_is_clock(event) ? MIN(event->attr.sample_period, NS_PER_S) : 0;
}

/* Lengthens the life as far as `end`. NULL if it is that long already. */
static inline struct piece *add_piece(struct life_builder *builder, enum activity activity,
				      uint64_t end, const struct stack *stack, int32_t cpu)
{
	struct life *life = builder->life;

	end = MIN(end, builder->limit);
	if (end <= life->end)
		return NULL;
	vector_push(&life->pieces, (struct piece){ life->end, stack, builder->comm, .cpu = cpu,
						   .activity = activity });
	life->end = end;
	return vector_last(&life->pieces);
}

static void add_gap(struct life_builder *builder, uint64_t end)
{
	add_piece(builder, ACTIVITY_UNKNOWN, end, NULL, -1);
}

/* Such a thread finishes the work of a device, and its own past explains nothing. */
static bool is_kernel_thread(const struct life_builder *builder, const struct sched_task *task)
{
	return !builder->graph->timeline->scheduler->tasks.in_namespace &&
	       !task_in_workload(task) && task_parent_tid(task) == KTHREADD_TID;
}

static void add_sleep(struct life_builder *builder, const struct sched_wait *wait)
{
	const struct wakeup *wakeup = &wait->wakeup;
	const enum wake_source source = sites_wake_source(&builder->graph->sites, wakeup);
	/* If its start is missing, the gap before it is the sleep. */
	const bool is_known = source != WAKE_UNKNOWN && wait_asleep(wait) && !wait->is_uncertain;

	if (wait_asleep(wait) || wakeup->time != wait->ready)
		add_gap(builder, wait->start);

	struct piece *piece = add_piece(builder, is_known ? ACTIVITY_BLOCKED : ACTIVITY_UNKNOWN,
					wait->ready, wait->stack, wait->from_cpu);

	if (!piece)
		return;
	piece->woken_by = source;
	piece->is_uninterruptible = wait->state.letter == 'D';
	if (source != WAKE_TASK || wait->ready > builder->limit ||
	    is_kernel_thread(builder, wakeup->waker))
		return;
	piece->has_waker = true;
	piece->waker = path_graph_life(builder->graph, wakeup->waker);
}

static void add_wait(struct life_builder *builder, const struct sched_wait *wait)
{
	builder->comm = wait->comm ?: builder->comm;
	add_sleep(builder, wait);
	add_piece(builder, wait->is_uncertain ? ACTIVITY_UNKNOWN : ACTIVITY_RUNNABLE, wait->end,
		  wait->stack, wait_last_cpu(wait));
}

/* A slice has the name with which it ends, so one that holds an exec is cut there. */
static void add_running(struct life_builder *builder, const struct slice *slice, uint64_t end,
			const struct stack *stack)
{
	const enum activity activity = stack ? ACTIVITY_RUNNING : ACTIVITY_UNSAMPLED;

	builder->comm = slice->comm;
	while (builder->renames.count) {
		const struct comm *next = *vector_last(&builder->renames);

		if (next->start_time > slice->end)
			break;
		builder->comm = next->previous;
		add_piece(builder, activity, MIN(next->start_time, end), stack, slice->cpu);
		if (next->start_time > end)
			return;
		builder->comm = slice->comm;
		builder->renames.count--;
	}
	add_piece(builder, activity, end, stack, slice->cpu);
}

/* Without this, the code of a task that only ever runs briefly would get almost no time. */
static void lend_sample(struct life_builder *builder, const struct slice *slice,
			const struct stack *stack)
{
	struct life *life = builder->life;
	uint64_t reach = PERIODS_OF_REACH * builder->period;

	for (size_t place = life->pieces.count; place--;) {
		struct piece *piece = &life->pieces.items[place];
		const uint64_t length = piece_end(life, place) - piece->start;

		if (!piece_is_running(piece))
			continue;
		if (piece->stack || piece->comm->text != slice->comm->text ||
		    length >= builder->period || length > reach)
			return;
		reach -= length;
		piece->stack = stack;
		piece->activity = ACTIVITY_RUNNING;
		piece->has_later_sample = true;
	}
}

/* Each moment goes to the nearest of the slice's samples. */
static void add_slice(struct life_builder *builder, const struct slice *slice)
{
	const struct run_sample *samples = builder->history->samples.items;
	const size_t count = builder->history->samples.count;
	size_t next = builder->next_sample;

	add_gap(builder, slice->start);
	while (next < count && samples[next].time < slice->start)
		next++;
	if (next < count && samples[next].time <= slice->end)
		lend_sample(builder, slice, samples[next].stack);
	for (; next < count && samples[next].time <= slice->end; next++) {
		const uint64_t time = samples[next].time;
		const bool is_last = next + 1 == count || samples[next + 1].time > slice->end;

		add_running(builder, slice,
			    is_last ? slice->end : time + (samples[next + 1].time - time) / 2,
			    samples[next].stack);
	}
	add_running(builder, slice, slice->end, NULL);
	builder->next_sample = next;
}

static void add_history(struct life_builder *builder)
{
	const struct task_history *history = builder->history;
	struct life *life = builder->life;
	size_t next_slice = slices_first_after(&history->slices, life->end);
	size_t next_wait = history_first_wait_after(history, life->end);
	const size_t slices = history->slices.list.count, waits = history->waits.count;
	struct sched_wait wait = { 0 };

	if (next_wait < waits)
		wait = history_wait(history, next_wait);
	while (life->end < builder->limit && (next_slice < slices || next_wait < waits)) {
		const struct slice slice = next_slice < slices
						   ? slices_at(&history->slices, next_slice++)
						   : (struct slice){ .start = UINT64_MAX };

		while (next_wait < waits && wait.end <= slice.start) {
			add_wait(builder, &wait);
			if (++next_wait < waits)
				wait = history_wait(history, next_wait);
		}
		if (slice.task)
			add_slice(builder, &slice);
	}
	add_gap(builder, builder->limit);
}

void life_fill(struct life *life, struct path_graph *graph)
{
	const struct sched_task *task = life->task;
	const struct path_span *span = &graph->span;
	struct life_builder builder = {
		graph,
		life,
		timeline_history(graph->timeline, task),
		.limit = task->activity == TASK_DEAD ? MIN(task->since, span->end) : span->end,
		.period = sampling_period(graph->timeline->sampled),
		.comm = task->comm,
	};
	const struct wakeup birth = history_birth(builder.history);

	life->end = MAX(span->start, birth.time);
	if (birth.time > span->start && birth.time < builder.limit && !task_is_idle(birth.waker))
		life->parent.life = path_graph_life(graph, birth.waker);
	for (const struct comm *comm = task->thread ? task->thread->comm : NULL;
	     comm && comm->previous && comm->start_time > life->end; comm = comm->previous)
		vector_push(&builder.renames, comm);
	add_history(&builder);
	vector_deinit(&builder.renames);
}
