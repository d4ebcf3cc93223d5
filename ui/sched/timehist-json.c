#include "ui/sched/json.h"
#include "ui/sched/timehist.h"
#include "util/sched/selection.h"

static struct json_object *json_duration(struct duration duration)
{
	return duration.certainty == TIME_KNOWN ? json_unsigned(duration.ns) : NULL;
}

static struct json_object *json_chain(const struct chain *chain)
{
	return chain ? json_calls(chain->calls, chain->count) : json_new_array();
}

static struct json_object *begin_event(const char *type, uint64_t time, int32_t cpu,
				       const struct sched_task *task)
{
	struct json_object *event = json_new_object();

	json_set(event, "type", json_text(type));
	json_set(event, "time_ns", json_unsigned(time));
	json_set(event, "cpu", json_id(cpu));
	return json_set_task(event, task, task->comm->text);
}

static struct error *end_event(struct json_writer *writer, struct json_object *event)
{
	json_write(writer, NULL, event);
	return output_check(writer->output);
}

static struct error *write_row(void *writer, const struct timehist_row *row)
{
	const struct slice *slice = row->change->slice;
	struct json_object *event = begin_event("switch", row->time, slice->cpu, slice->task);
	const bool lost = row->wait.certainty == TIME_LOST || row->delay.certainty == TIME_LOST ||
			  row->run.certainty == TIME_LOST;

	json_set(event, "wait_ns", json_duration(row->wait));
	json_set(event, "delay_ns", json_duration(row->delay));
	json_set(event, "run_ns", json_duration(row->run));
	json_set(event, "pre_migration_ns", json_duration(row->before_migration));
	json_set(event, "lost", json_boolean(lost));
	json_set(event, "estimated", json_boolean(row->change->estimate.in));
	json_set(event, "prio",
		 slice->priority == NO_PRIORITY ? NULL : json_signed(slice->priority));
	json_set(event, "state", json_text((const char[]){ timehist_state_letter(slice), 0 }));
	json_set(event, "next", json_task(row->change->next));
	json_set(event, "callchain", json_chain(row->chain));
	return end_event(writer, event);
}

static struct error *write_wakeup(void *writer, const struct wakeup *wakeup)
{
	struct json_object *event = begin_event("wakeup", wakeup->time, wakeup->cpu, wakeup->waker);

	json_set(event, "in_interrupt", json_boolean(wakeup->in_interrupt || wakeup->in_softirq));
	json_set(event, "awakened", json_task(wakeup->task));
	return end_event(writer, event);
}

static struct error *write_migration(void *writer, const struct migration *migration)
{
	struct json_object *event =
		begin_event("migration", migration->time, migration->cpu, migration->mover);

	json_set(event, "migrated", json_task(migration->task));
	json_set(event, "from_cpu", json_id(migration->from_cpu));
	json_set(event, "to_cpu", json_id(migration->to_cpu));
	return end_event(writer, event);
}

static struct json_object *json_lifetime(const struct sched_task *task)
{
	struct json_object *life = json_new_object();

	json_set(life, "start_ns", json_unsigned(task->first_seen));
	json_set(life, "end_ns", json_unsigned(task->since));
	json_set(life, "run_ns", json_unsigned(task->spent[TASK_RUNNING]));
	json_set(life, "runnable_ns", json_unsigned(task->spent[TASK_RUNNABLE]));
	json_set(life, "blocked_ns", json_unsigned(task->spent[TASK_ASLEEP]));
	json_set(life, "unknown_ns",
		 json_unsigned(task->spent[TASK_UNKNOWN] + task->spent[TASK_DEAD]));
	return life;
}

static struct json_object *json_task_summary(const struct task_summary *totals)
{
	struct json_object *task = json_task(totals->task);

	json_set(task, "parent", json_id(task_parent_tid(totals->task)));
	json_set(task, "terminated", json_boolean(task_has_ended(totals->task)));
	json_set(task, "switches", json_unsigned(totals->rows));
	json_set(task, "run_ns", json_unsigned(totals->run.total));
	json_set(task, "min_run_ns", json_unsigned(totals->run.least));
	json_set(task, "avg_run_ns", json_unsigned(durations_mean(&totals->run)));
	json_set(task, "max_run_ns", json_unsigned(totals->run.most));
	json_set(task, "stddev_percent", json_real(durations_relative_error(&totals->run)));
	json_set(task, "sleep_ns", json_unsigned(totals->sleep));
	json_set(task, "iowait_ns", json_unsigned(totals->iowait));
	json_set(task, "preempt_ns", json_unsigned(totals->preempt));
	json_set(task, "delay_ns", json_unsigned(totals->delay));
	json_set(task, "migrations", json_unsigned(totals->migrations));
	json_set(task, "lifetime", json_lifetime(totals->task));
	return task;
}

static void write_cpus(struct json_writer *writer, const struct timehist *timehist)
{
	json_begin_array(writer, "cpus");
	for (size_t cpu = 0; cpu < timehist->summary.cpus.count; cpu++) {
		if (!selects_cpu(timehist->filter, (int32_t)cpu))
			continue;

		struct json_object *entry = json_new_object();

		json_set(entry, "cpu", json_unsigned(cpu));
		json_set(entry, "idle_ns", json_duration(timehist_idle_time(timehist, cpu)));
		json_write(writer, NULL, entry);
	}
	json_end(writer);
}

static void write_idle_chains(struct json_writer *writer, const struct summary *summary)
{
	json_begin_array(writer, "idle_callchains");
	vector_for_each(idle, &summary->idle_chains) {
		struct json_object *entry = json_new_object();

		json_set(entry, "cpu", json_id((*idle)->cpu));
		json_set(entry, "idle_ns", json_unsigned((*idle)->time));
		json_set(entry, "count", json_unsigned((*idle)->count));
		json_set(entry, "callchain", json_chain((*idle)->chain));
		json_write(writer, NULL, entry);
	}
	json_end(writer);
}

static void write_summary(struct json_writer *writer, const struct timehist *timehist)
{
	json_begin_object(writer, "summary");
	json_write(writer, "switches", json_unsigned(timehist->summary.rows));
	json_write(writer, "run_ns", json_unsigned(timehist->summary.run));
	json_write(writer, "span_ns", json_unsigned(timehist_span(timehist)));
	json_begin_array(writer, "tasks");
	vector_for_each(totals, &timehist->summary.tasks)
		json_write(writer, NULL, json_task_summary(totals));
	json_end(writer);
	if (timehist_has_totals(timehist) && timehist_knows_idle_time(timehist))
		write_cpus(writer, timehist);
	if (timehist->idle_only)
		write_idle_chains(writer, &timehist->summary);
	json_end(writer);
}

struct error *timehist_show_json(struct output *output, struct timehist *timehist,
				 const struct timehist_format *format)
{
	struct json_writer writer = { .output = output };
	const struct timehist_view view = {
		.context = &writer,
		.row = write_row,
		.wakeup = format->wakeups ? write_wakeup : NULL,
		.migration = format->migrations ? write_migration : NULL,
	};

	json_begin_object(&writer, NULL);
	json_begin_array(&writer, "events");

	struct error *error = timehist_run(timehist, format->summary_only ? NULL : &view);

	json_end(&writer);
	if (!error && (format->summary_only || format->with_summary))
		write_summary(&writer, timehist);
	json_end(&writer);
	return error;
}
