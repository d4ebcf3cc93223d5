#include "ui/cli/show-notes.h"
#include "ui/stat/stat.h"
#include "ui/stat/view.h"
#include "util/data/default-input.h"
#include "util/stat/count-reader.h"

struct count_report {
	const struct stat_view_options *options;
	struct recording *recording;
	struct recorded_counts recorded;
	struct stat_view view;
	bool has_begun;
};

static void count_report_deinit(struct count_report *report)
{
	stat_view_deinit(&report->view);
	counts_deinit(&report->recorded.counts);
	if (report->recording)
		recording_close(report->recording);
}

static void add_subject(const struct recording *recording, struct strbuf *out)
{
	const struct string_list *words = &recording->features.command_line;

	strbuf_add_char(out, '\'');
	for (size_t i = 0; i < words->strings.count; i++)
		strbuf_addf(out, "%s%s", i ? " " : "", words->strings.items[i] ?: "");
	strbuf_addf(out, "%s'", words->strings.count ? "" : recording->name);
}

static struct error *begin(struct count_report *report)
{
	const struct stat_view_options *options = report->options;
	const struct count_settings *settings = &report->recorded.settings;
	const struct sheet_options sheet = {
		options->aggregation.mode == AGGREGATION_UNSET ? settings->aggregation
							       : options->aggregation,
		toggle_or(options->scale, settings->scale),
		options->merge_cores,
	};

	report->has_begun = true;
	report->view.runs = 1;
	report->view.has_intervals = settings->interval_ms;
	add_subject(report->recording, &report->view.subject);
	return stat_view_begin(&report->view, &report->recorded.counts, &sheet,
			       &report->recording->features, NULL);
}

static struct error *visit(void *context, const struct count_round *round)
{
	struct count_report *report = context;

	if (!report->has_begun)
		TRY(begin(report));
	return stat_view_add(&report->view, round);
}

static struct error *show(const struct stat_options *options, struct notes *notes)
{
	CLEANUP(count_report_deinit)
	struct count_report report = { &options->view, .view = STAT_VIEW_INIT };
	const char *path = options->recording, *output = options->view.output;

	if (!path)
		TRY(default_input_choose(notes, &path));
	TRY(recording_open(path, notes, &report.recording));
	if (output && recording_is_read_from(report.recording, output))
		return error_new(ERR_USAGE, "%s is the recording itself", output);
	TRY(stat_view_open(&report.view, &options->view, notes));
	return stat_view_finish(
		&report.view,
		recorded_counts_read(&report.recorded, report.recording, visit, &report));
}

struct error *stat_report(const struct stat_options *options)
{
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	struct error *error = show(options, notes);

	show_notes(notes, options->view.quiet, options->verbose);
	return error;
}
