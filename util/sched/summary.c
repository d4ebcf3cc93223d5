#include "util/sched/summary.h"

#include "util/base/text.h"

#include <math.h>

static inline void durations_add(struct durations *durations, struct duration duration)
{
	if (duration.certainty != TIME_KNOWN)
		return;

	durations->least = durations->count++ ? MIN(durations->least, duration.ns) : duration.ns;
	durations->most = MAX(durations->most, duration.ns);
	durations->total += duration.ns;
	durations->squares += (double)duration.ns * (double)duration.ns;
}

double durations_relative_error(const struct durations *durations)
{
	const double count = (double)durations->count;

	if (durations->count < 2 || !durations->total)
		return 0;

	const double mean = (double)durations->total / count;
	const double variance = MAX(durations->squares - count * mean * mean, 0) / (count - 1);

	return 100 * sqrt(variance / count) / mean;
}

void summary_deinit(struct summary *summary)
{
	vector_deinit(&summary->tasks);
	vector_deinit(&summary->cpus);
	vector_deinit(&summary->idle_chains);
	table_deinit(&summary->idle_chains_by_text);
	arena_deinit(&summary->arena);
}

static inline struct task_summary *task_summary(struct summary *summary,
						const struct sched_task *task)
{
	struct task_summary *totals = vector_at(&summary->tasks, task->index);

	totals->task = task;
	return totals;
}

static inline struct task_summary *add_run(struct summary *summary, const struct sched_task *task,
					   struct duration run)
{
	struct task_summary *totals = task_summary(summary, task);

	totals->rows++;
	durations_add(&totals->run, run);
	summary->rows++;
	summary->run += run.ns;
	return totals;
}

void summary_add_idle(struct summary *summary, int32_t cpu, uint64_t time)
{
	vector_at(&summary->cpus, (size_t)cpu)->idle += time;
}

static void add_idle(struct summary *summary, const struct timehist_row *row)
{
	summary_add_idle(summary, row->change->slice->cpu, row->run.ns);
	summary->rows++;
}

void summary_add_row(struct summary *summary, const struct timehist_row *row)
{
	const struct sched_task *task = row->change->slice->task;
	const struct task_state state = row->change->wait->state;

	if (task_is_idle(task)) {
		add_idle(summary, row);
		return;
	}

	struct task_summary *totals = add_run(summary, task, row->run);

	if (task_state_is_runnable(state))
		totals->preempt += row->wait.ns;
	else if (state.letter == 'D')
		totals->iowait += row->wait.ns;
	else
		totals->sleep += row->wait.ns;
	totals->delay += row->delay.ns;
}

static bool is_same_idle_chain(const void *item, const void *wanted)
{
	const struct idle_chain *a = item, *b = wanted;

	return a->cpu == b->cpu && text_equal(a->chain->text, b->chain->text);
}

static void add_idle_chain(struct summary *summary, const struct idle_chain *added)
{
	const uint64_t hash = hash_pair(hash_bytes(added->chain->text, added->chain->length),
					(uint64_t)added->cpu);
	struct idle_chain *found =
		table_find(&summary->idle_chains_by_text, hash, is_same_idle_chain, added);

	if (found) {
		found->time += added->time;
		found->count++;
		return;
	}
	found = arena_copy(&summary->arena, added, sizeof(*added));
	table_add(&summary->idle_chains_by_text, hash, found);
	vector_push(&summary->idle_chains, found);
}

void summary_add_idle_row(struct summary *summary, const struct timehist_row *row)
{
	const struct slice *slice = row->change->slice;
	struct cpu_summary *cpu = vector_at(&summary->cpus, (size_t)slice->cpu);

	if (!task_is_idle(slice->task)) {
		cpu->last_task = slice->task;
		cpu->last_chain = row->chain;
		return;
	}

	const struct sched_task *task = TAKE(cpu->last_task);

	add_idle(summary, row);
	if (!task || row->run.certainty != TIME_KNOWN)
		return;
	add_run(summary, task, row->run);
	if (cpu->last_chain)
		add_idle_chain(summary,
			       &(struct idle_chain){ cpu->last_chain, slice->cpu, row->run.ns, 1 });
}

void summary_add_migration(struct summary *summary, const struct sched_task *task)
{
	task_summary(summary, task)->migrations++;
}

static int compare_tasks(const void *left, const void *right)
{
	return task_compare(((const struct task_summary *)left)->task,
			    ((const struct task_summary *)right)->task);
}

static int compare_idle_chains(const void *left, const void *right)
{
	const struct idle_chain *a = *(struct idle_chain *const *)left;
	const struct idle_chain *b = *(struct idle_chain *const *)right;

	return COMPARE(a->cpu, b->cpu)	   ?:
	       COMPARE(b->time, a->time) ?:
					   strcmp(a->chain->text, b->chain->text);
}

void summary_finish(struct summary *summary, size_t cpu_count)
{
	size_t kept = 0;

	vector_for_each(totals, &summary->tasks) {
		if (totals->rows)
			summary->tasks.items[kept++] = *totals;
	}
	summary->tasks.count = kept;
	vector_sort(&summary->tasks, compare_tasks);
	vector_sort(&summary->idle_chains, compare_idle_chains);
	while (summary->cpus.count < cpu_count)
		vector_add(&summary->cpus);
}
