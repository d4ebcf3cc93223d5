#include "ui/cli/show-notes.h"
#include "ui/record/record.h"
#include "ui/stat/stat.h"
#include "ui/stat/view.h"
#include "util/base/text.h"
#include "util/stat/count-writer.h"

#include <stdio.h>

struct counting {
	const struct stat_options *options;
	struct counter_set set;
	struct stat_view view;
	struct count_writer writer;
	bool records;
	struct running_notes notes;
};

static void counting_deinit(struct counting *counting)
{
	stat_view_deinit(&counting->view);
	count_writer_deinit(&counting->writer);
	counter_set_deinit(&counting->set);
	running_notes_deinit(&counting->notes);
}

static void add_subject(const struct counting *counting, char *const *command, struct strbuf *out)
{
	const struct target_options *target = &counting->options->target;
	AUTO_STRBUF struct strbuf words = { 0 };

	if (target->pids || target->tids)
		strbuf_addf(&words, "%s id '%s", target->pids ? "process" : "thread",
			    target->pids ?: target->tids);
	else if (target->cpus)
		strbuf_addf(&words, "'CPU(s) %s", target->cpus);
	else if (counting->set.target.kind != TARGET_COMMAND)
		strbuf_add_text(&words, "'system wide");
	for (; counting->set.target.kind == TARGET_COMMAND && *command; command++)
		strbuf_addf(&words, "%c%s", words.length ? ' ' : '\'', *command);
	text_add_printable(out, strbuf_text(&words), SIZE_MAX);
	strbuf_add_char(out, '\'');
}

static struct error *begin(void *context)
{
	struct counting *counting = context;
	const struct stat_view_options *view = &counting->options->view;
	struct sheet_options sheet = { view->aggregation, toggle_or(view->scale, true),
				       view->merge_cores };

	if (sheet.aggregation.mode == AGGREGATION_UNSET)
		sheet.aggregation.mode = PER_TARGET;
	TRY(stat_view_begin(&counting->view, &counting->set.counts, &sheet, NULL,
			    &counting->set.target.online_cpus));
	show_new_notes(&counting->notes);
	if (!counting->records)
		return NULL;

	const struct count_settings settings = { sheet.aggregation,
						 counting->options->timing.interval_ms,
						 sheet.scale };

	return count_writer_begin(&counting->writer, &counting->set, &settings, record_version);
}

static struct error *visit(void *context, const struct count_round *round)
{
	struct counting *counting = context;

	if (counting->records)
		TRY(count_writer_add(&counting->writer, round));
	return stat_view_add(&counting->view, round);
}

static void switched(void *context, bool on)
{
	const struct counting *counting = context;

	if (!counting->options->view.quiet)
		fprintf(stderr, "Events %s\n", on ? "enabled" : "disabled");
}

static struct error *check(const struct stat_options *options, bool records, bool has_command)
{
	if (records && options->timing.repeat != 1)
		return error_new(ERR_USAGE, "a recording holds one run, so -r is not for it");
	if (options->view.table && options->timing.repeat < 2)
		return error_new(ERR_USAGE, "--table needs -r");
	if (options->view.clear && !options->timing.interval_ms)
		return error_new(ERR_USAGE, "--interval-clear needs -I");
	return stat_timing_check(&options->timing, has_command);
}

static struct error *prepare(struct counting *counting, const char *recording, char *const *command)
{
	const struct stat_options *options = counting->options;
	const bool each_thread = options->view.aggregation.mode == PER_THREAD;
	struct stat_view *view = &counting->view;

	TRY(check(options, recording, command[0]));
	TRY(counter_set_init(&counting->set, &options->choice, &options->target, command[0],
			     each_thread, counting->notes.notes));
	if (recording)
		TRY(destination_open(&counting->writer.destination, recording));
	add_subject(counting, command, &view->subject);
	view->has_intervals = options->timing.interval_ms;
	view->hides_idle = each_thread && !counting->set.target.subjects.count;
	view->runs = options->timing.repeat;
	return stat_view_open(view, &options->view, counting->notes.notes);
}

struct error *stat_count(const struct stat_options *options, const char *recording,
			 char *const *command)
{
	CLEANUP(counting_deinit)
	struct counting counting = {
		options, .view = STAT_VIEW_INIT, .writer = COUNT_WRITER_INIT, .records = recording,
		.notes = { notes_create(), options->view.quiet, options->verbose }
	};

	TRY(prepare(&counting, recording, command));

	struct stat_run run = {
		&options->timing, &counting.set, command, counting.writer.destination.is_stdout,
		&counting,	  begin,	 visit,	  switched,
	};
	struct error *error = stat_view_finish(&counting.view, stat_run(&run));
	struct error *unfinished = count_writer_finish(&counting.writer, counting.notes.notes);

	if (error)
		notes_add_error(counting.notes.notes, unfinished);
	show_new_notes(&counting.notes);
	TRY(error ?: unfinished);
	return run.status ? error_exit(run.status) : NULL;
}
