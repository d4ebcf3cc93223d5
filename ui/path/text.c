#include "ui/report/text.h"
#include "ui/path/command-line.h"
#include "ui/path/view.h"
#include "ui/text/text-table.h"
#include "ui/text/units.h"

#define PATH_COLUMNS 100
#define WIDEST_TASK 40

/* With less than this, a step's task or function is shown with its share. */
#define WHOLE_PERCENT 90

static void add_task(struct strbuf *out, const struct sched_task *task, const struct comm *comm)
{
	task_add_label(task, comm->text, out);
}

static void add_spent(struct strbuf *out, const struct critical_path *path, const char *name,
		      uint64_t time)
{
	strbuf_addf(out, "%s ", name);
	strbuf_add_duration(out, time);
	strbuf_addf(out, " (%.1f%%)", percent_of(time, path_length(path)));
}

static void add_remark(struct strbuf *out, uint64_t time, const char *remark)
{
	if (!time)
		return;
	strbuf_add_text(out, "# ");
	strbuf_add_duration(out, time);
	strbuf_addf(out, " %s\n", remark);
}

static void show_summary(struct output *output, const struct critical_path *path)
{
	const struct path_span *span = &path->graph.span;
	const uint64_t *spent = path->spent;
	struct strbuf *out = &output->text;

	strbuf_add_text(out, "# Critical path of ");
	add_task(out, span->task, span->task->comm);
	strbuf_add_text(out, ": ");
	strbuf_add_duration(out, path_length(path));
	strbuf_add_text(out, " from ");
	add_seconds(out, span->start, 6, 0);
	add_spent(out, path, "\n# Running", spent[ACTIVITY_RUNNING] + spent[ACTIVITY_UNSAMPLED]);
	add_spent(out, path, ", runnable", spent[ACTIVITY_RUNNABLE]);
	add_spent(out, path, ", asleep", spent[ACTIVITY_BLOCKED]);
	if (spent[ACTIVITY_UNKNOWN])
		add_spent(out, path, ", unknown", spent[ACTIVITY_UNKNOWN]);
	strbuf_add_char(out, '\n');
	add_remark(
		out, spent[ACTIVITY_UNSAMPLED],
		path->graph.timeline->sampled
			? "of running has no timer sample, and counts for its task as unsampled"
			: "of running counts for its task as unsampled; record with -g to see its functions");
	add_remark(
		out, path->sampled_later,
		"of running was too brief for a sample of its own, and counts for its task's next");
	strbuf_add_text(out, "#\n");
}

struct step_row {
	const struct critical_path *path;
	const struct path_step *step;
};

static const struct path_step *step_of(const void *row)
{
	return ((const struct step_row *)row)->step;
}

static uint64_t step_length(const void *row)
{
	return step_of(row)->end - step_of(row)->start;
}

static void format_start(struct strbuf *out, const struct text_column *column UNUSED,
			 const void *context)
{
	const struct step_row *row = context;

	strbuf_add_duration(out, row->step->start - row->path->graph.span.start);
}

static void format_length(struct strbuf *out, const struct text_column *column UNUSED,
			  const void *row)
{
	strbuf_add_duration(out, step_length(row));
}

static void format_share(struct strbuf *out, const struct text_column *column UNUSED,
			 const void *context)
{
	const struct step_row *row = context;

	strbuf_addf(out, "%.1f%%", percent_of(step_length(row), path_length(row->path)));
}

static void format_cpus(struct strbuf *out, const struct text_column *column, const void *row)
{
	strbuf_addf(out, "%.1f",
		    column->argument ? step_of(row)->own_cpus : step_of(row)->busy_cpus);
}

static void format_task(struct strbuf *out, const struct text_column *column UNUSED,
			const void *row)
{
	const struct path_step *step = step_of(row);
	const double share = percent_of(step->task_time, step_length(row));

	add_task(out, step->task->life->task, step->task->piece->comm);
	if (share < WHOLE_PERCENT)
		strbuf_addf(out, " %.0f%%, %zu more", share, step->tasks - 1);
}

static const char *const activity_words[ACTIVITIES] = {
	[ACTIVITY_RUNNING] = "running",
	[ACTIVITY_RUNNABLE] = "waiting for a CPU",
	[ACTIVITY_BLOCKED] = "asleep",
	[ACTIVITY_UNKNOWN] = "unknown",
};

static const char *sleep_ending(enum wake_source source)
{
	switch (source) {
	case WAKE_TIMER:
		return ", until a timer";
	case WAKE_DISK:
		return ", until the disk";
	case WAKE_NETWORK:
		return ", until the network";
	case WAKE_INTERRUPT:
		return ", until an interrupt";
	default:
		return "";
	}
}

static void add_share(struct strbuf *out, uint64_t time, const void *row)
{
	if (percent_of(time, step_length(row)) < WHOLE_PERCENT)
		strbuf_addf(out, " (%.0f%%)", percent_of(time, step_length(row)));
}

static void format_activity(struct strbuf *out, const struct text_column *column UNUSED,
			    const void *row)
{
	const struct path_step *step = step_of(row);

	strbuf_add_text(out, activity_words[step->activity]);
	add_share(out, step->activity_time, row);
	if (step->function) {
		strbuf_addf(out, " in %s", step->function);
		add_share(out, step->function_time, row);
	}
	if (step->activity == ACTIVITY_BLOCKED)
		strbuf_add_text(out, sleep_ending(step->woken_by));
}

static const struct text_column figure_columns[] = {
	{ "Start", 8, format_start, .most_width = ANY_WIDTH },
	{ "Length", 7, format_length, .most_width = ANY_WIDTH },
	{ "Share", 6, format_share },
	{ "CPUs", 4, format_cpus, .most_width = ANY_WIDTH },
	{ "Own", 4, format_cpus, .argument = true, .most_width = ANY_WIDTH },
};

static void add_command(struct strbuf *out, const char *command, int indent, bool whole)
{
	strbuf_repeat(out, ' ', indent);
	strbuf_add_text(out, "$ ");
	if (whole)
		strbuf_add_text(out, command);
	else
		command_line_add_short(out, command, PATH_COLUMNS - indent - 2);
	strbuf_add_char(out, '\n');
}

static void show_steps(struct output *output, const struct critical_path *path,
		       const struct path_steps *steps, bool whole_commands)
{
	CLEANUP(text_table_deinit) struct text_table table = { .marks_cuts = true };
	struct strbuf *out = &output->text;
	const char *last_command = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(figure_columns); i++)
		text_table_add_column(&table, figure_columns[i]);

	const int indent = text_table_width(&table) + 4;

	text_table_add_column(&table,
			      (struct text_column){ "Task", 4, format_task, .aligns_left = true,
						    .most_width = WIDEST_TASK });
	text_table_add_column(&table,
			      (struct text_column){ "Activity", 8, format_activity,
						    .aligns_left = true, .is_ragged = true });
	vector_for_each(step, &steps->list)
		text_table_fit(&table, &(struct step_row){ path, step });
	text_table_add_headings(out, &table);
	strbuf_add_char(out, '\n');
	vector_for_each(step, &steps->list) {
		const char *command = path_command_line(path, step->task);

		text_table_add_row(out, &table, &(struct step_row){ path, step });
		strbuf_add_char(out, '\n');
		if (command && command != last_command)
			add_command(out, command, indent, whole_commands);
		last_command = command;
		output_drain(output);
	}
}

static void add_change(struct strbuf *out, const struct critical_path *path, uint64_t length)
{
	const uint64_t recorded = path_length(path);

	strbuf_addf(out, "%s%.1f%%", length < recorded ? "-" : "+",
		    percent_of(MAX(length, recorded) - MIN(length, recorded), recorded));
}

static void add_padded_duration(struct strbuf *out, uint64_t time, int width)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	strbuf_add_duration(&text, time);
	strbuf_add_padded(out, strbuf_text(&text), width);
}

static void show_gains(struct output *output, const struct critical_path *path,
		       const struct path_gains *gains)
{
	struct strbuf *out = &output->text;

	if (!gains->count)
		return;
	strbuf_add_text(
		out,
		"# Estimates of the wall time if one of these took no time; --what-if tries others\n"
		"#\n# On the path  Estimate   Change\n");
	for (const struct path_gain *gain = gains->list; gain < gains->list + gains->count;
	     gain++) {
		AUTO_STRBUF struct strbuf change = { 0 };

		add_change(&change, path, gain->estimated_length);
		strbuf_add_char(out, '#');
		add_padded_duration(out, gain->on_path, 12);
		add_padded_duration(out, gain->estimated_length, 10);
		strbuf_addf(out, "%9s  %s%s\n", strbuf_text(&change), gain->what_if.name,
			    gain->what_if.subjects == WHAT_IF_PROCESS ? " (process)" : "");
	}
}

static void show_estimate(struct output *output, const struct critical_path *path,
			  const struct what_ifs *what_ifs, uint64_t length)
{
	struct strbuf *out = &output->text;

	strbuf_add_text(out, "Estimate with ");
	vector_for_each(what_if, &what_ifs->list)
		strbuf_addf(out, "%s%s at %g%%", what_if == what_ifs->list.items ? "" : " and ",
			    what_if->name, what_if->percent);
	strbuf_add_text(out, ": ");
	strbuf_add_duration(out, length);
	strbuf_add_text(out, " instead of ");
	strbuf_add_duration(out, path_length(path));
	strbuf_add_text(out, " (");
	add_change(out, path, length);
	strbuf_add_text(out, ")\n");
}

void path_show_text(struct output *output, const struct path_result *result,
		    const struct path_steps *steps, const struct report *report,
		    const struct reading_options *options)
{
	if (!options->quiet)
		show_summary(output, result->path);
	if (steps->list.count)
		show_steps(output, result->path, steps, options->verbose);
	if (report)
		report_show_text(output, report, options->quiet);
	if (!options->quiet)
		show_gains(output, result->path, &result->gains);
	if (result->what_ifs->list.count)
		show_estimate(output, result->path, result->what_ifs, result->estimated_length);
}
