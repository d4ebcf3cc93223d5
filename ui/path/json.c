#include "ui/sched/json.h"
#include "ui/path/view.h"
#include "ui/report/text.h"

static void write_spent(struct json_writer *json, const uint64_t *spent)
{
	json_write(json, "running_ns",
		   json_unsigned(spent[ACTIVITY_RUNNING] + spent[ACTIVITY_UNSAMPLED]));
	json_write(json, "runnable_ns", json_unsigned(spent[ACTIVITY_RUNNABLE]));
	json_write(json, "asleep_ns", json_unsigned(spent[ACTIVITY_BLOCKED]));
	json_write(json, "unknown_ns", json_unsigned(spent[ACTIVITY_UNKNOWN]));
	json_write(json, "unsampled_ns", json_unsigned(spent[ACTIVITY_UNSAMPLED]));
}

static void write_task(struct json_writer *json, const struct sched_task *task,
		       const struct comm *comm)
{
	json_write(json, "comm", json_text(comm->text));
	json_write(json, "tid", json_id(task->tid));
	json_write(json, "pid", json_id(task->pid));
}

static void write_times(struct json_writer *json, uint64_t start, uint64_t end)
{
	json_write(json, "start_ns", json_unsigned(start));
	json_write(json, "end_ns", json_unsigned(end));
	json_write(json, "length_ns", json_unsigned(end - start));
}

static void write_step(struct json_writer *json, const struct critical_path *path,
		       const struct path_step *step)
{
	const bool is_sleep = step->activity == ACTIVITY_BLOCKED;

	json_begin_object(json, NULL);
	write_times(json, step->start, step->end);
	write_task(json, step->task->life->task, step->task->piece->comm);
	json_write(json, "command", json_text(path_command_line(path, step->task)));
	json_write(json, "task_ns", json_unsigned(step->task_time));
	json_write(json, "tasks", json_unsigned(step->tasks));
	json_write(json, "activity", json_text(activity_name(step->activity)));
	json_write(json, "function", json_text(step->function));
	json_write(json, "function_ns", step->function ? json_unsigned(step->function_time) : NULL);
	json_write(json, "woken_by", json_text(is_sleep ? wake_source_name(step->woken_by) : NULL));
	write_spent(json, step->spent);
	json_write(json, "busy_cpus", json_real(step->busy_cpus));
	json_write(json, "own_cpus", json_real(step->own_cpus));
	json_end(json);
}

static void write_path(struct json_writer *json, const struct critical_path *path,
		       const struct path_steps *steps)
{
	const struct path_span *span = &path->graph.span;

	write_times(json, span->start, span->end);
	write_task(json, span->task, span->task->comm);
	write_spent(json, path->spent);
	json_write(json, "sampled_later_ns", json_unsigned(path->sampled_later));
	json_begin_array(json, "steps");
	vector_for_each(step, &steps->list)
		write_step(json, path, step);
	json_end(json);
}

static void write_gains(struct json_writer *json, const struct path_gains *gains)
{
	json_begin_array(json, "estimates");
	for (const struct path_gain *gain = gains->list; gain < gains->list + gains->count;
	     gain++) {
		struct json_object *row = json_new_object();

		json_set(row, "name", json_text(gain->what_if.name));
		json_set(row, "kind",
			 json_text(gain->what_if.subjects == WHAT_IF_PROCESS ? "process"
									     : "function"));
		json_set(row, "on_path_ns", json_unsigned(gain->on_path));
		json_set(row, "estimated_length_ns", json_unsigned(gain->estimated_length));
		json_write(json, NULL, row);
	}
	json_end(json);
}

static void write_estimate(struct json_writer *json, const struct what_ifs *what_ifs,
			   uint64_t length)
{
	json_begin_array(json, "what_if");
	vector_for_each(what_if, &what_ifs->list) {
		struct json_object *row = json_new_object();

		json_set(row, "name", json_text(what_if->name));
		json_set(row, "percent", json_real(what_if->percent));
		json_write(json, NULL, row);
	}
	json_end(json);
	json_write(json, "estimated_length_ns", json_unsigned(length));
}

void path_show_json(struct output *output, const struct path_result *result,
		    const struct path_steps *steps, const struct report *report)
{
	struct json_writer json = { .output = output };

	json_begin_object(&json, NULL);
	write_path(&json, result->path, steps);
	if (result->what_ifs->list.count)
		write_estimate(&json, result->what_ifs, result->estimated_length);
	else
		write_gains(&json, &result->gains);
	report_write_json(&json, report);
	json_end(&json);
}
