#include "util/sched/selection.h"

void selection_note_emptiness(const struct filter *filter, const char *other,
			      const struct scheduler *scheduler)
{
	AUTO_STRBUF struct strbuf span = { 0 };

	if (filter->times.list.count) {
		strbuf_add_text(&span, "; the recording runs from ");
		strbuf_add_decimal(&span, scheduler->first_time / NS_PER_US, 6, 0);
		strbuf_add_text(&span, " to ");
		strbuf_add_decimal(&span, scheduler->now / NS_PER_US, 6, 0);
	}
	filter_note_no_match(filter, other, strbuf_text(&span), scheduler->session->notes);
}

bool selects_task(const struct filter *filter, const struct sched_task *task,
		  const struct comm *comm)
{
	return !selects_some_tasks(filter) ||
	       filter_allows_task(filter,
				  &(struct thread){ .pid = task->pid,
						    .tid = task->tid,
						    .in_workload = task_in_workload(task) },
				  comm);
}

static bool selects_place(const struct filter *filter, int32_t cpu, uint64_t start, uint64_t end)
{
	return selects_cpu(filter, cpu) && select_span(filter, &start, &end);
}

bool selects_slice(const struct filter *filter, const struct slice *slice)
{
	return selects_place(filter, slice->cpu, slice->start, slice->end) &&
	       selects_task(filter, slice->task, slice->comm);
}

bool selects_wait(const struct filter *filter, const struct sched_wait *wait)
{
	return selects_place(filter, wait_last_cpu(wait), wait->start, wait->end) &&
	       selects_task(filter, wait->task, wait->comm);
}

static bool selects_either(const struct filter *filter, const struct sched_task *one,
			   const struct sched_task *other)
{
	return selects_task(filter, one, one->comm) || selects_task(filter, other, other->comm);
}

bool selects_wakeup(const struct filter *filter, const struct wakeup *wakeup)
{
	return selects_place(filter, wakeup->cpu, wakeup->time, wakeup->time) &&
	       selects_either(filter, wakeup->task, wakeup->waker);
}

bool selects_migration(const struct filter *filter, const struct migration *migration)
{
	return selects_place(filter, migration->cpu, migration->time, migration->time) &&
	       selects_either(filter, migration->task, migration->mover);
}
