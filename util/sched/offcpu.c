#include "util/sched/offcpu.h"

#include "util/sched/selection.h"
#include "util/sched/wait-stacks.h"

struct wait_collector {
	struct profile *profile;
	struct metric *blocked, *runnable;
	struct wait_stacks stacks;
};

/* Adds the part of a wait that lies within --cpu and --time. */
static struct error *add_part(struct wait_collector *collector, const struct sched_wait *wait,
			      bool is_runnable)
{
	struct profile *profile = collector->profile;
	const struct sched_task *task = wait->task;
	uint64_t end = is_runnable ? wait->end : wait->ready;
	struct sample_id at = { .time = is_runnable ? wait->ready : wait->start,
				.cpu = is_runnable ? wait_last_cpu(wait) : wait->from_cpu };
	struct profile_row row = { is_runnable ? collector->runnable : collector->blocked,
				   .comm = wait->comm,
				   .period = selected_time(profile->filter, at.time, end) };

	if (!row.metric || !row.period || !selects_cpu(profile->filter, at.cpu))
		return NULL;
	select_span(profile->filter, &at.time, &end);
	row.thread = task->thread ?: machine_thread(&profile->session->machine, -1, task->tid);
	row.stack = wait_stacks_trim(&collector->stacks, wait->stack);
	if (collector->blocked == collector->runnable)
		row.activity = is_runnable ? ACTIVITY_RUNNABLE : ACTIVITY_BLOCKED;
	return profile_add(profile, &row, &at);
}

static struct error *add_wait(void *collector, const struct sched_wait *wait)
{
	if (task_is_idle(wait->task))
		return NULL;
	TRY(add_part(collector, wait, false));
	return add_part(collector, wait, true);
}

static struct error *add_sample(void *context, const struct sample *sample, struct thread *thread)
{
	const struct wait_collector *collector = context;

	return thread->tid ? profile_add_samples(collector->profile,
						 &(struct thread_sample){ sample, thread }, 1)
			   : NULL;
}

/* The sample comes at the sleep's end, after any wait for a CPU. A total has no time or CPU. */
static struct error *add_sleep(void *context, const struct sample *sample, struct thread *thread)
{
	const struct wait_collector *collector = context;
	const struct filter *filter = collector->profile->filter;
	const bool is_total = sample->at.time >= FIRST_MADE_UP_TIME;
	uint64_t end = sample->at.time;
	struct sample_id at = { .time = end, .cpu = is_total ? -1 : sample->at.cpu };
	struct profile_row row = { collector->blocked, thread, thread->comm };

	if (!sample->event->is_off_cpu)
		return add_sample(context, sample, thread);
	if (is_total || sample->period > end) {
		row.period = filter->times.list.count ? 0 : sample->period;
	} else {
		at.time -= sample->period;
		row.period = selected_time(filter, at.time, end);
		select_span(filter, &at.time, &end);
	}
	if (!row.period || !selects_cpu(filter, at.cpu))
		return NULL;
	row.stack = stacks_of_sample(collector->profile->stacks, sample, thread);
	row.activity = collector->blocked == collector->runnable ? ACTIVITY_BLOCKED : ACTIVITY_ANY;
	return profile_add(collector->profile, &row, &at);
}
DEFINE_EACH_SAMPLE(add_sleeps, add_sleep)

struct error *offcpu_create_scheduler(struct session *session, struct scheduler **scheduler)
{
	const struct events *events = &session->recording->events;

	if (events->has_off_cpu_samples && !events_with_name(events, "sched:sched_switch"))
		return NULL;
	return scheduler_create(session, scheduler);
}

struct error *offcpu_read(struct profile *profile, struct scheduler *scheduler,
			  struct metric *blocked, struct metric *runnable)
{
	struct wait_collector collector = { profile, blocked, runnable, { profile->stacks } };
	const struct sched_observer observer = {
		.context = &collector,
		.wait = add_wait,
		.other_sample = blocked->event ? add_sample : NULL,
		.leaving_stacks = profile->stacks,
		.wants_earlier_waits = true,
		.filter = profile->filter,
	};
	const struct tool sleeps = { &collector, .samples = add_sleeps, .sums_periods = true };
	struct error *error = scheduler ? scheduler_run(scheduler, &observer)
					: session_run(profile->session, &sleeps);

	wait_stacks_deinit(&collector.stacks);
	return error ?: profile_finish(profile);
}
