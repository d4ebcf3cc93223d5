#include "util/sched/timehist.h"

#include "util/sched/selection.h"

static bool selects_row(const struct timehist *timehist, const struct context_switch *change)
{
	const struct slice *slice = &change->slice;
	const bool idle = task_is_idle(slice->task);

	if (timehist->idle_only && !idle && !(change->next && task_is_idle(change->next)))
		return false;
	if (timehist->priorities->list.count &&
	    (idle || !ranges_contain(timehist->priorities, (uint64_t)slice->priority)))
		return false;
	return selects_slice(timehist->filter, slice);
}

static struct duration duration_of(uint64_t ns, enum certainty certainty)
{
	return (struct duration){ certainty == TIME_KNOWN ? ns : 0, certainty };
}

static struct duration estimated(uint64_t from, uint64_t to)
{
	return duration_of(to > from ? to - from : 0, from ? TIME_KNOWN : TIME_UNRECORDED);
}

static void measure(const struct timehist *timehist, struct timehist_row *row)
{
	const struct slice *slice = &row->change->slice;
	const struct sched_wait *wait = row->change->wait;
	const struct estimate *estimate = &row->change->estimate;
	uint64_t start = estimate->in ? MIN(estimate->in, slice->end) : slice->start;

	row->time = slice->end;
	select_span(timehist->filter, &start, &row->time);
	if (timehist->idle_only && !task_is_idle(slice->task))
		return;
	row->run = duration_of(selected_time(timehist->filter, start, row->time),
			       estimate->in ? TIME_KNOWN : slice->run);
	if (UNLIKELY(estimate->in)) {
		row->wait = estimated(estimate->out, estimate->in);
		row->delay = estimated(estimate->ready, estimate->in);
		return;
	}
	row->wait = duration_of(wait_length(wait), wait->whole);
	if (task_is_idle(slice->task))
		return;
	row->delay = duration_of(wait_runnable(wait), wait->delay);
	row->before_migration = duration_of(wait_before_migration(wait), wait->delay);
}

static struct error *take_switch(void *context, const struct context_switch *change)
{
	struct timehist *timehist = context;
	struct timehist_row row = { .change = change };

	if (!timehist->first_switch)
		timehist->first_switch = change->slice.end;
	timehist->last_switch = MAX(timehist->last_switch, change->slice.end);
	if (!selects_row(timehist, change))
		return NULL;
	measure(timehist, &row);
	if (change->stack)
		row.chain = chains_of_stack(timehist->chains, change->stack);
	if (timehist->idle_only)
		summary_add_idle_row(&timehist->summary, &row);
	else
		summary_add_row(&timehist->summary, &row);
	return timehist->view.row ? timehist->view.row(timehist->view.context, &row) : NULL;
}

static struct error *take_wakeup(void *context, const struct wakeup *wakeup)
{
	const struct timehist *timehist = context;

	if (!timehist->view.wakeup || !selects_wakeup(timehist->filter, wakeup))
		return NULL;
	return timehist->view.wakeup(timehist->view.context, wakeup);
}

static struct error *take_migration(void *context, const struct migration *migration)
{
	struct timehist *timehist = context;
	const struct timehist_view *view = &timehist->view;

	if (!selects_migration(timehist->filter, migration))
		return NULL;
	if (migration->from_cpu != migration->to_cpu)
		summary_add_migration(&timehist->summary, migration->task);
	return view->migration ? view->migration(view->context, migration) : NULL;
}

struct error *timehist_run(struct timehist *timehist)
{
	const struct sched_observer observer = {
		.context = timehist,
		.switch_out = take_switch,
		.wakeup = take_wakeup,
		.migration = take_migration,
		.leaving_stacks = timehist->chains ? timehist->chains->stacks : NULL,
	};

	TRY(scheduler_run(timehist->scheduler, &observer));
	summary_finish(&timehist->summary, timehist->scheduler->cpus.count);
	return NULL;
}

void timehist_deinit(struct timehist *timehist)
{
	summary_deinit(&timehist->summary);
}

uint64_t timehist_span(const struct timehist *timehist)
{
	return selected_time(timehist->filter, timehist->first_switch, timehist->last_switch);
}

bool timehist_has_totals(const struct timehist *timehist)
{
	return !selects_some_tasks(timehist->filter) && !timehist->priorities->list.count;
}

bool timehist_cpu_was_unused(const struct timehist *timehist, size_t cpu)
{
	return !timehist->scheduler->cpus.items[cpu].was_busy;
}
