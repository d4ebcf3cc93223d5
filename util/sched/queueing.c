#include "util/sched/queueing.h"

struct cpu_times {
	uint64_t queued; /* the task's time in its queue */
	uint64_t idle;	 /* while the task was in another's */
};

struct rival_search {
	const struct timeline *timeline;
	const struct task_history *history;
	struct queueing *queueing; /* its holders are by task index until the end */
	struct cpu_times *cpus;
};

static void add_holder(struct queueing *queueing, const struct slice *slice, uint64_t time)
{
	struct cpu_holder *holder = vector_at(&queueing->holders, slice->task->index);

	*holder = (struct cpu_holder){ slice->task, slice->comm, holder->time + time,
				       slice->is_real_time };
}

static void scan_cpu(struct rival_search *search, size_t cpu, bool is_own, uint64_t from,
		     uint64_t to)
{
	const struct slices *slices = &search->timeline->cpus.items[cpu];

	for (size_t i = slices_first_after(slices, from);
	     i < slices->list.count && slices->list.items[i]->start < to; i++) {
		const struct slice *slice = slices->list.items[i];
		const uint64_t time = overlap_of(slice->start, slice->end, from, to);

		if (!is_own)
			search->cpus[cpu].idle += task_is_idle(slice->task) ? time : 0;
		else if (task_is_idle(slice->task))
			search->queueing->own_cpu_idle += time;
		else
			add_holder(search->queueing, slice, time);
	}
}

/* The task was in this CPU's queue from `from` to `to`. */
static void add_stay(struct rival_search *search, int32_t cpu, uint64_t from, uint64_t to)
{
	if (to <= from)
		return;
	search->queueing->length += to - from;
	for (size_t each = 0; each < search->timeline->cpus.count; each++) {
		const bool is_own = (int32_t)each == cpu;

		search->cpus[each].queued += is_own ? to - from : 0;
		scan_cpu(search, each, is_own, from, to);
	}
}

static void add_wait(struct rival_search *search, const struct sched_wait *wait, uint64_t from,
		     uint64_t to)
{
	const struct task_history *history = search->history;
	const struct migration *moves = history->migrations.items;
	const struct migration *earlier = vector_floor(&history->migrations, time, wait->ready);
	/* Without a migration, a preempted task stays where it was until it is pulled to run. */
	int32_t cpu = task_state_is_runnable(wait->state) ? wait->from_cpu : wait_last_cpu(wait);

	for (size_t i = earlier ? (size_t)(earlier - moves) + 1 : 0;
	     i < history->migrations.count && moves[i].time <= wait->end; i++) {
		add_stay(search, moves[i].from_cpu, from, MIN(to, moves[i].time));
		from = MAX(from, moves[i].time);
		cpu = moves[i].to_cpu;
	}
	add_stay(search, cpu, from, to);
}

static int compare_holders(const void *left, const void *right)
{
	const struct cpu_holder *a = left, *b = right;

	return a->time != b->time ? COMPARE(b->time, a->time) : task_compare(a->task, b->task);
}

static void rank_holders(struct queueing *queueing)
{
	uint64_t known = queueing->own_cpu_idle;
	size_t kept = 0;

	vector_for_each(holder, &queueing->holders) {
		known += holder->time;
		if (holder->time)
			queueing->holders.items[kept++] = *holder;
	}
	queueing->holders.count = kept;
	vector_sort(&queueing->holders, compare_holders);
	queueing->unrecorded = queueing->length - MIN(known, queueing->length);
}

static void pick_cpus(const struct rival_search *search)
{
	struct queueing *queueing = search->queueing;

	for (size_t cpu = 0; cpu < search->timeline->cpus.count; cpu++) {
		if (search->cpus[cpu].queued > queueing->length / 4 * 3)
			queueing->cpu = (int32_t)cpu;
		if (search->cpus[cpu].idle > queueing->idle_time) {
			queueing->idle_time = search->cpus[cpu].idle;
			queueing->idle_cpu = (int32_t)cpu;
		}
	}
	vector_for_each(slice, &search->history->slices.list)
		queueing->ever_ran_there |= (*slice)->cpu == queueing->idle_cpu;
	if (queueing->own_cpu_idle > queueing->length / 2)
		queueing->idleness = IDLE_OWN_CPU;
	else if (queueing->idle_cpu >= 0)
		queueing->idleness = IDLE_OTHER_CPU;
}

void queueing_find(struct queueing *queueing, const struct timeline *timeline,
		   const struct sched_task *task, uint64_t from, uint64_t to)
{
	AUTO_FREE struct cpu_times *cpus = xcalloc(timeline->cpus.count, sizeof(*cpus));
	const struct task_history *history = timeline_history(timeline, task);
	struct rival_search search = { timeline, history, queueing, cpus };

	*queueing = (struct queueing){ .cpu = -1, .idle_cpu = -1 };
	for (size_t i = history_first_wait_after(history, from);
	     i < history->waits.count && history->waits.items[i]->ready < to; i++) {
		const struct sched_wait *wait = history->waits.items[i];

		add_wait(&search, wait, MAX(from, wait->ready), MIN(to, wait->end));
	}
	rank_holders(queueing);
	pick_cpus(&search);
}

void queueing_deinit(struct queueing *queueing)
{
	vector_deinit(&queueing->holders);
}
