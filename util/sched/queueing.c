#include "util/sched/queueing.h"

#include "util/sched/observations.h"

#define LONGEST_CPU_WAKING (2 * NS_PER_MS)

struct cpu_times {
	uint64_t queued; /* the task's time in its queue */
	uint64_t idle;	 /* while the task was in another's */
};

struct rival_search {
	const struct timeline *timeline;
	const struct task_history *history;
	struct queueing *queueing;
	struct cpu_times *cpus;
	size_t most;
	struct table holders;
	struct arena arena;
	uint64_t throttled, preempted;
	double scale; /* how many waits the present one stands for */
};

static void add_holder(struct rival_search *search, const struct slice *slice, uint64_t time)
{
	struct cpu_holder *holder = table_get(&search->holders, slice->task->index);

	if (!holder) {
		holder = ARENA_NEW(&search->arena, struct cpu_holder);
		table_add(&search->holders, slice->task->index, holder);
	}
	*holder = (struct cpu_holder){ slice->task, slice->comm, holder->time + time,
				       slice->is_real_time };
}

static uint64_t scaled(const struct rival_search *search, uint64_t time)
{
	return search->scale == 1 ? time : (uint64_t)((double)time * search->scale);
}

static void scan_cpu(struct rival_search *search, size_t cpu, bool is_own, uint64_t from,
		     uint64_t to)
{
	const struct slices *slices = &search->timeline->cpus.items[cpu];
	struct span_walk walk = slices_walk(slices, from, to, search->most);
	struct slice slice;

	search->queueing->is_estimate |= walk.is_estimate;
	for (uint64_t time; slices_next(slices, &walk, &slice, &time);) {
		time = scaled(search, time);
		if (!is_own)
			search->cpus[cpu].idle += task_is_idle(slice.task) ? time : 0;
		else if (task_is_idle(slice.task))
			search->queueing->own_cpu_idle += time;
		else if (slice.task != search->history->task)
			add_holder(search, &slice, time);
	}
}

/* The task was in this CPU's queue from `from` to `to`. */
static void add_stay(struct rival_search *search, int32_t cpu, uint64_t from, uint64_t to)
{
	if (to <= from)
		return;
	search->queueing->length += scaled(search, to - from);
	for (size_t each = 0; each < search->timeline->cpus.count; each++) {
		const bool is_own = (int32_t)each == cpu;

		search->cpus[each].queued += is_own ? scaled(search, to - from) : 0;
		scan_cpu(search, each, is_own, from, to);
	}
}

static void add_wait(struct rival_search *search, const struct sched_wait *wait, uint64_t from,
		     uint64_t to)
{
	const struct task_history *history = search->history;
	const struct cpu_move *moves = history->migrations.items;
	const struct cpu_move *earlier = vector_floor(&history->migrations, time, wait->ready);
	/* Without a migration, a preempted task stays where it was until it is pulled to run. */
	int32_t cpu = task_state_is_runnable(wait->state) ? wait->from_cpu : wait_last_cpu(wait);
	const struct task_note *throttling = observed_throttling(search->timeline, wait);

	if (throttling) {
		search->queueing->throttling = throttling;
		search->throttled += scaled(search, to - from);
	}
	if (task_state_is_runnable(wait->state))
		search->preempted += scaled(search, to - from);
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

static void rank_holders(const struct rival_search *search)
{
	struct queueing *queueing = search->queueing;
	uint64_t known = queueing->own_cpu_idle;
	const struct cpu_holder *holder;

	table_for_each(holder, &search->holders) {
		known += holder->time;
		if (!queueing->throttling)
			vector_push(&queueing->holders, *holder);
	}
	vector_sort(&queueing->holders, compare_holders);
	queueing->unrecorded = queueing->length - MIN(known, queueing->length);
}

static bool never_ran_on(const struct rival_search *search, int32_t cpu)
{
	const struct slices *slices = &search->history->slices;

	for (size_t i = 0; i < slices->list.count; i++) {
		if (i == search->most || slices_at(slices, i).cpu == cpu)
			return false;
	}
	return true;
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
	queueing->never_ran_there =
		queueing->idle_cpu >= 0 && never_ran_on(search, queueing->idle_cpu);
	if (queueing->own_cpu_idle > LONGEST_CPU_WAKING && search->preempted == queueing->length &&
	    queueing->own_cpu_idle > queueing->length / 10)
		queueing->idleness = IDLE_HELD_BACK;
	else if (queueing->own_cpu_idle > queueing->length / 2)
		queueing->idleness = IDLE_OWN_CPU;
	else if (queueing->idle_cpu >= 0)
		queueing->idleness = IDLE_OTHER_CPU;
}

void queueing_find(struct queueing *queueing, const struct timeline *timeline,
		   const struct sched_task *task, uint64_t from, uint64_t to, size_t most)
{
	AUTO_FREE struct cpu_times *cpus = xcalloc(timeline->cpus.count, sizeof(*cpus));
	const struct task_history *history = timeline_history(timeline, task);
	struct rival_search search = { timeline, history, queueing, cpus, most };
	struct span_walk walk = waits_walk(history, from, to, most);

	*queueing = (struct queueing){ .cpu = -1, .idle_cpu = -1, .is_estimate = walk.is_estimate };
	for (struct wait_share share; waits_next(history, &walk, &share);) {
		const uint64_t start = MAX(from, share.wait.ready), end = MIN(to, share.wait.end);

		if (!share.runnable || end <= start)
			continue;
		search.scale = (double)share.runnable / (double)(end - start);
		add_wait(&search, &share.wait, start, end);
	}
	if (search.throttled <= queueing->length / 2)
		queueing->throttling = NULL;
	rank_holders(&search);
	pick_cpus(&search);
	table_deinit(&search.holders);
	arena_deinit(&search.arena);
}

void queueing_deinit(struct queueing *queueing)
{
	vector_deinit(&queueing->holders);
}
