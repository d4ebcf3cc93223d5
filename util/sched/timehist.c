#include "util/sched/timehist.h"

#include "util/sched/selection.h"

static bool selects_row(const struct timehist *timehist, const struct context_switch *change)
{
	const struct slice *slice = change->slice;
	const bool idle = task_is_idle(slice->task);

	if (timehist->idle_only && !idle && !(change->next && task_is_idle(change->next)))
		return false;
	if (timehist->priorities->list.count &&
	    (idle || !ranges_contain(timehist->priorities, (uint64_t)slice->priority)))
		return false;
	return selects_everything(timehist->filter) || selects_slice(timehist->filter, slice);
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
	const struct slice *slice = row->change->slice;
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
		timehist->first_switch = change->slice->end;
	timehist->last_switch = MAX(timehist->last_switch, change->slice->end);
	if (!selects_row(timehist, change))
		return NULL;
	timehist->has_selected = true;
	measure(timehist, &row);
	if (change->stack)
		row.chain = chains_of_stack(timehist->chains, change->stack);
	if (timehist->idle_only)
		summary_add_idle_row(&timehist->summary, &row);
	else
		summary_add_row(&timehist->summary, &row);
	return timehist->view.row ? timehist->view.row(timehist->view.context, &row) : NULL;
}

/* It has no row, but a CPU that went idle for good would otherwise seem busy. */
static struct error *take_last_slice(void *context, const struct slice *slice)
{
	struct timehist *timehist = context;

	if (task_is_idle(slice->task) && slice->run == TIME_KNOWN &&
	    slice->start < timehist->last_switch)
		summary_add_idle(
			&timehist->summary, slice->cpu,
			selected_time(timehist->filter, slice->start, timehist->last_switch));
	return NULL;
}

static struct error *take_wakeup(void *context, const struct wakeup *wakeup)
{
	struct timehist *timehist = context;

	if (!selects_wakeup(timehist->filter, wakeup))
		return NULL;
	timehist->has_selected = true;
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

struct error *timehist_run(struct timehist *timehist, const struct timehist_view *view)
{
	const struct sched_observer observer = {
		.context = timehist,
		.switch_out = take_switch,
		.last_slice = take_last_slice,
		.wakeup = view && view->wakeup ? take_wakeup : NULL,
		.skips_charges = true,
		.filter = timehist->filter,
		.migration = take_migration,
		.leaving_stacks = timehist->chains ? timehist->chains->stacks : NULL,
	};

	if (view)
		timehist->view = *view;
	TRY(scheduler_run(timehist->scheduler, &observer));
	if (!timehist->has_selected)
		selection_note_emptiness(timehist->filter,
					 timehist->priorities->list.count ? "--prio" : NULL,
					 timehist->scheduler);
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

bool timehist_knows_idle_time(const struct timehist *timehist)
{
	vector_for_each(cpu, &timehist->scheduler->cpus) {
		if (cpu->idle)
			return true;
	}
	return timehist->scheduler->events.has[SCHED_EVENT_SWITCH];
}

struct duration timehist_idle_time(const struct timehist *timehist, size_t number)
{
	const struct sched_cpu *cpu = &timehist->scheduler->cpus.items[number];

	if (!cpu->first_time)
		return duration_of(0, TIME_UNRECORDED);
	return duration_of(cpu->was_busy ? timehist->summary.cpus.items[number].idle
					 : timehist_span(timehist),
			   TIME_KNOWN);
}
