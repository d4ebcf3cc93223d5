#include "builtin.h"
#include "ui/cli/always-on.h"
#include "ui/cli/filter-options.h"
#include "ui/cli/privacy.h"
#include "ui/diff/views.h"
#include "ui/tui/diff-view.h"
#include "util/base/text.h"
#include "util/profile/event-metrics.h"

struct diff_command_options {
	struct reading_options reading;
	struct filter_options filter;
	struct hist_options hist;
	struct diff_view view;
	bool stdio, tui, json;
	struct option_list files;
};

static struct error *parse_formula(void *field, const char *text)
{
	static const char *const plain[] = { "delta-abs", "delta", "ratio" };
	struct diff_formula *formula = field;
	const char *comma = strchr(text, ',');

	for (formula->method = 0; formula->method < ARRAY_SIZE(plain); formula->method++) {
		if (text_equal(text, plain[formula->method]))
			return NULL;
	}
	if (text_equal(text, "cycles"))
		return error_new(ERR_USAGE,
				 "'cycles' is unsupported: perf has it, perfscope does not");
	if (text_starts_with(text, "wdiff:") && comma) {
		const char *first = text + strlen("wdiff:");
		AUTO_FREE char *number = xstrndup(first, (size_t)(comma - first));

		if (text_to_u64(number, 10, &formula->baseline_weight) &&
		    text_to_u64(comma + 1, 10, &formula->weight) && formula->baseline_weight &&
		    formula->weight)
			return NULL;
	}
	return error_new(ERR_USAGE,
			 "'%s' is not delta-abs, delta, ratio, or wdiff with weights, as wdiff:1,2",
			 text);
}

#define FIELD(member) offsetof(struct diff_command_options, member)
static const struct option_spec diff_option_table[] = {
	{ 'c', "compute", OPTION_CUSTOM, FIELD(view.options.formula), "METHOD",
	  "delta-abs (the default), delta, ratio or wdiff:BASELINE-WEIGHT,WEIGHT",
	  .parse = parse_formula },
	{ 0, "absolute", OPTION_FLAG, FIELD(view.options.absolute), NULL,
	  "show times or counts in place of shares" },
	{ 's', "sort", OPTION_TEXT, FIELD(hist.sort), "KEYS",
	  "match rows by these of report's keys (default: dso,symbol)" },
	{ 'b', "baseline-only", OPTION_FLAG, FIELD(view.options.baseline_only), NULL,
	  "only rows that the baseline and another file have" },
	{ 'p', "period", OPTION_FLAG, FIELD(view.periods), NULL, "add each file's periods" },
	{ 'F', "formula", OPTION_FLAG, FIELD(view.formulas), NULL, "add each computation" },
	{ 'o', "order", OPTION_UNSIGNED, FIELD(view.options.order), "N",
	  "order by file N's column; 0 is the baseline (default: 1)" },
	{ 't', "field-separator", OPTION_TEXT, FIELD(hist.separator), "TEXT",
	  "put this between columns, and a dot in its place within them" },
	{ 0, "percentage", OPTION_CHOICE, FIELD(hist.percentage), "absolute|relative",
	  "shares of all samples (the default), or of those that the filters leave" },
	{ 0, "stdio", OPTION_FLAG, FIELD(stdio), NULL, "print text, even on a terminal" },
	{ 0, "tui", OPTION_FLAG, FIELD(tui), NULL, "open the browser (the default on a terminal)" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "print JSON" },
	{ 'C', "comms", OPTION_TEXT, FIELD(filter.comms), "NAMES",
	  "only threads with these names" },
	OPTIONS_OF(filter_option_table, FIELD(filter)),
	{ 'i', "input", OPTION_TEXT, FIELD(reading.input), "FILE", "the same as a last operand" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTION_ALWAYS_ON('m', "modules", "name the code of kernel modules"),
	OPTIONS_LACKING("-D --dump-raw-trace --cycles-hist --stream"),
	{ 0 }
};

/* --time holds one range for all files, or one for each, with colons between. */
static const char *time_of_file(const char *times, size_t file, struct strbuf *item)
{
	if (!times || !strchr(times, ':'))
		return times;
	for (size_t i = 0; i <= file; i++) {
		if (!text_next_item(&times, ':', item))
			return NULL;
	}
	return item->length ? strbuf_text(item) : NULL;
}

static struct error *add_recording(struct reading *reading,
				   const struct diff_command_options *options, struct diff *diff)
{
	struct filter_options filtering = options->filter;
	AUTO_STRBUF struct strbuf time = { 0 };
	AUTO_LAYOUT struct layout layout = { 0 };
	AUTO_FILTER struct filter filter = { 0 };

	filtering.time = time_of_file(filtering.time, diff->files.count, &time);
	TRY(layout_init(&layout, &options->hist, reading->recording, false));
	layout_note_shortfalls(&layout, reading->recording);
	TRY(filter_init(&filter, &filtering, reading->session));

	const struct stack_options stack_options =
		layout_least_stacks(&layout, (struct stack_options){ DEFAULT_MAX_STACK });
	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks = stacks_create(reading->session, &stack_options);
	AUTO_PROFILE struct profile profile;
	CLEANUP(report_destroy_cleanup) struct report *report = NULL;

	profile_init(&profile, reading->session, stacks, &filter, &layout.needs);
	profile_count_each_event(&profile);
	TRY(profile_read(&profile));
	TRY(profile_check_not_empty(&profile));
	TRY(report_create(&profile, &layout, NULL, &report));
	report_note_no_match(report);
	privacy_protect_unnamed_kernel_code(reading, stacks, false);
	return diff_add_report(diff, report);
}

static bool has_compared_table(const struct diff *diff)
{
	vector_for_each(table, &diff->tables) {
		if (diff_table_is_compared(diff, *table))
			return true;
	}
	return false;
}

static struct error *read_and_show(struct reading *reading, const void *context)
{
	const struct diff_command_options *options = context;
	CLEANUP(diff_deinit) struct diff diff = { options->files.values.count };
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;

	vector_for_each(path, &options->files.values) {
		TRY(reading_open(reading, *path));
		TRY(add_recording(reading, options, &diff));
	}
	diff_arrange(&diff, &options->view.options);
	diff_note_caveats(&diff, &options->view.options, reading->notes);
	if (options->json) {
		diff_write_json(&reading->output, &diff, &options->view.options);
	} else if (options->stdio || !browser_is_available() || !has_compared_table(&diff)) {
		diff_show_text(&reading->output, &diff, &options->view, options->reading.quiet,
			       options->reading.verbose);
	} else {
		TRY(browser_open(reading, &browser));
		browse_diff(browser, &diff, &options->view);
	}
	return NULL;
}

static struct error *run_diff(const void *context, char *const *operands)
{
	struct diff_command_options options = *(const struct diff_command_options *)context;
	AUTO_VECTOR struct option_list files = { 0 };
	const char *sort = options.hist.sort ?: "dso,symbol";
	AUTO_FREE char *keys = *sort == '+' ? xasprintf("dso,symbol,%s", sort + 1) : xstrdup(sort);
	size_t count = options.reading.input != NULL;

	for (char *const *operand = operands; *operand; operand++)
		count++;
	if (count < 2)
		vector_push(&files.values, "perf.data.old");
	for (; *operands; operands++)
		vector_push(&files.values, *operands);
	if (options.reading.input || !count)
		vector_push(&files.values, options.reading.input ?: "perf.data");
	if (options.view.options.order >= files.values.count)
		return error_new(ERR_USAGE, "--order counts from 0, and there is no file %u",
				 options.view.options.order);
	if (options.tui && (options.stdio || options.json))
		return error_new(ERR_USAGE, "--tui goes with neither --stdio nor --json");
	options.files = files;
	options.hist.sort = keys;
	options.view.separator = options.hist.separator;
	return reading_run_several(&options.reading, read_and_show, &options);
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Show how recordings differ, row by row",
	.operands = "[BASELINE [FILE...]]",
	.options = diff_option_table,
	.defaults = &(const struct diff_command_options){ .hist.group = TOGGLE_OFF,
							  .view.options.order = 1 },
	.size = sizeof(struct diff_command_options),
	.run = run_diff,
};
