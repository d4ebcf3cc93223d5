/* perfscope sched path: what the wall time waited for. */
#include "builtin-sched.h"
#include "ui/path/view.h"
#include "ui/report/options.h"
#include "ui/tui/report-view.h"
#include "util/base/text.h"
#include "util/path/rows.h"

#define PATH_SORT "activity,comm,dso,symbol"
#define PATH_PERCENT_LIMIT 1

struct path_options {
	struct sched_options sched;
	struct hist_options hist;
	struct stack_options stacks;
	struct option_list what_ifs;
	size_t steps; /* 0 unless asked for */
	bool stdio, tui;
};

static struct error *parse_steps(void *steps, const char *text)
{
	uint64_t count = DEFAULT_PATH_STEPS;

	if (*text && (!text_to_u64(text, 10, &count) || !count || count > MOST_PATH_STEPS))
		return error_new(ERR_USAGE, "'%s' is not a number from 1 to %d", text,
				 MOST_PATH_STEPS);
	*(size_t *)steps = count;
	return NULL;
}

#define FIELD(member) offsetof(struct path_options, member)
static const struct option_spec path_table[] = {
	{ 0, "steps", OPTION_CUSTOM, FIELD(steps), "N",
	  "tell the path in order, in at most N steps (default: 12)", .implied = "",
	  .parse = parse_steps },
	{ 0, "what-if", OPTION_LIST, FIELD(what_ifs), "NAME=PERCENT",
	  "estimate the wall time with this function or process scaled to PERCENT; may be repeated" },
	OPTIONS_OF(hist_option_table, FIELD(hist)),
	OPTIONS_OF(filter_option_table, FIELD(sched.filter)),
	OPTIONS_OF(stack_option_table, FIELD(stacks)),
	{ 0, "stdio", OPTION_FLAG, FIELD(stdio), NULL, "write text (the default)" },
	{ 0, "tui", OPTION_FLAG, FIELD(tui), NULL, "open the path's profile in the browser" },
	{ 0, "json", OPTION_FLAG, FIELD(sched.json), NULL, "write JSON" },
	OPTIONS_OF(reading_option_table, FIELD(sched.reading)),
	{ 0 }
};
#undef FIELD

static struct error *write_path(struct reading *reading, const struct path_options *options,
				struct path_result *result, const struct profile *profile,
				const struct layout *layout)
{
	CLEANUP(report_destroy_cleanup) struct report *report = NULL;
	AUTO_VECTOR struct path_steps steps = { 0 };
	const bool json = options->sched.json, has_what_ifs = result->what_ifs->list.count;
	const bool is_whole = json || (!options->steps && !has_what_ifs);

	if (has_what_ifs)
		TRY(path_estimate(result->path, result->what_ifs, &result->estimated_length));
	else if (is_whole)
		path_gains_find(&result->gains, result->path);
	if (json || options->steps)
		path_steps_find(&steps, result->path, options->steps ?: DEFAULT_PATH_STEPS);
	if (is_whole) {
		TRY(report_create(profile, layout, NULL, &report));
		report_note_no_match(report);
	}
	progress_finish(&reading->progress);
	if (json)
		path_show_json(&reading->output, result, &steps, report);
	else
		path_show_text(&reading->output, result, &steps, report, reading->options);
	return NULL;
}

static struct error *show_path(struct reading *reading, const struct filter *filter,
			       const void *context)
{
	const struct path_options *options = context;
	const struct filter rows = path_row_filter(filter);
	struct hist_options hist = options->hist;
	AUTO_FREE char *sort = NULL;
	CLEANUP(what_ifs_deinit) struct what_ifs what_ifs = { 0 };
	AUTO_TIMELINE struct timeline timeline = { 0 };
	AUTO_CRITICAL_PATH struct critical_path path = { 0 };
	AUTO_LAYOUT struct layout layout = { 0 };
	AUTO_PROFILE struct profile profile = { 0 };
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;

	vector_for_each(text, &options->what_ifs.values)
		TRY(error_wrap(what_ifs_parse(&what_ifs, *text), "--what-if"));
	if (options->tui &&
	    (options->stdio || options->sched.json || options->steps || what_ifs.list.count))
		return error_new(ERR_USAGE,
				 "--tui goes with none of --stdio, --json, --steps and --what-if");
	if (hist.sort ? hist.sort[0] == '+' : !hist.fields || hist.fields[0] == '+')
		sort = xasprintf(PATH_SORT "%s%s", hist.sort ? "," : "",
				 hist.sort ? hist.sort + 1 : "");
	hist.sort = sort ?: hist.sort;
	if (hist.percent_limit < 0)
		hist.percent_limit = options->tui || options->sched.json ? 0 : PATH_PERCENT_LIMIT;
	TRY(layout_init(&layout, &hist, reading->recording,
			recording_has_stacks(reading->recording)));
	layout_note_shortfalls(&layout, reading->recording);
	if (options->tui)
		TRY(browser_open(reading, &browser));
	TRY(critical_path_read(&path, &timeline, reading->session, &options->stacks, filter));
	profile_init(&profile, reading->session, timeline.stacks, &rows, &layout.needs);
	TRY(path_fill_profile(&path, &profile));
	return browser ? browse_report(browser, &profile, &layout)
		       : write_path(reading, options, &(struct path_result){ &path, &what_ifs },
				    &profile, &layout);
}

static const struct path_options path_defaults = {
	.sched.work = show_path,
	.hist.percent_limit = -1,
	.stacks = STACK_OPTIONS_DEFAULT,
};

SCHED_ANALYSIS(path, "Find what the wall time waited for, and estimate what a change would gain");
