/* perfscope sched why and offcpu: what tasks waited for. */
#include "builtin-sched.h"
#include "ui/report/options.h"
#include "ui/report/text.h"
#include "ui/sched/why.h"
#include "ui/tui/report-view.h"
#include "util/base/text.h"
#include "util/sched/offcpu.h"

struct why_options {
	struct sched_options sched;
	struct stack_options stacks;
	unsigned count;
	struct stall_options stalls;
};

static struct error *parse_least(void *least, const char *text)
{
	if (text_to_duration(text, NS_PER_MS, least))
		return NULL;
	return error_new(ERR_USAGE, "'%s' is not a length of time such as 10ms or 500us", text);
}

#define FIELD(member) offsetof(struct why_options, member)
static const struct option_spec why_table[] = {
	{ 'n', "count", OPTION_UNSIGNED, FIELD(count), "N", "explain N causes (default: 10)" },
	{ 0, "min", OPTION_CUSTOM, FIELD(stalls.least), "TIME",
	  "only stalls this long, such as 500us (default: 1ms)", .parse = parse_least },
	{ 's', "sort", OPTION_CHOICE, FIELD(stalls.order), "max|total",
	  "rank causes by their longest stall (the default), or by all their stalls" },
	OPTIONS_OF(sched_selection_table, FIELD(sched)),
	OPTIONS_OF(stack_option_table, FIELD(stacks)),
	{ 0 }
};
#undef FIELD

static struct error *show_why(struct reading *reading, const struct filter *filter,
			      const void *context)
{
	const struct why_options *options = context;
	AUTO_TIMELINE struct timeline timeline = { 0 };
	AUTO_STALLS struct stalls stalls = { 0 };
	CLEANUP(locks_deinit) struct locks locks = { 0 };

	locks_watch(&locks, reading->session, &options->stacks);
	TRY(timeline_read_for(&timeline, reading->session, &options->stacks, filter));
	locks_finish(&locks);
	sched_check_stacks(reading);
	stalls_find(&stalls, &timeline, filter, &options->stalls);
	(options->sched.json ? stalls_show_json : stalls_show_text)(&reading->output, &stalls,
								    &locks, options->count);
	return NULL;
}

static const struct why_options why_defaults = {
	.sched.work = show_why,
	.stacks = STACK_OPTIONS_DEFAULT,
	.count = 10,
	.stalls.least = DEFAULT_LEAST_STALL,
};

struct offcpu_options {
	struct sched_options sched;
	struct hist_options hist;
	struct stack_options stacks;
	bool stdio, tui;
};

#define FIELD(member) offsetof(struct offcpu_options, member)
static const struct option_spec offcpu_table[] = {
	OPTIONS_OF(hist_option_table, FIELD(hist)),
	OPTIONS_OF(filter_option_table, FIELD(sched.filter)),
	OPTIONS_OF(stack_option_table, FIELD(stacks)),
	{ 0, "stdio", OPTION_FLAG, FIELD(stdio), NULL, "write text, even on a terminal" },
	{ 0, "tui", OPTION_FLAG, FIELD(tui), NULL, "open the browser (the default on a terminal)" },
	{ 0, "json", OPTION_FLAG, FIELD(sched.json), NULL, "write JSON" },
	OPTIONS_OF(reading_option_table, FIELD(sched.reading)),
	{ 0 }
};
#undef FIELD

static struct error *write_offcpu(struct reading *reading, const struct profile *profile,
				  const struct layout *layout, bool json)
{
	CLEANUP(report_destroy_cleanup) struct report *report = NULL;
	struct json_writer writer = { .output = &reading->output };

	TRY(report_create(profile, layout, NULL, &report));
	report_note_no_match(report);
	if (!json) {
		report_show_text(&reading->output, report, reading->options->quiet);
		return NULL;
	}
	json_begin_object(&writer, NULL);
	report_write_json(&writer, report);
	json_end(&writer);
	return NULL;
}

static struct error *show_offcpu(struct reading *reading, const struct filter *filter,
				 const void *context)
{
	const struct offcpu_options *options = context;
	struct session *session = reading->session;
	CLEANUP(scheduler_destroy_cleanup) struct scheduler *scheduler = NULL;
	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks = stacks_create(session, &options->stacks);
	AUTO_LAYOUT struct layout layout = { 0 };
	AUTO_PROFILE struct profile profile = { 0 };
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;

	if (options->tui && (options->stdio || options->sched.json))
		return error_new(ERR_USAGE, "--tui goes with neither --stdio nor --json");
	TRY(offcpu_create_scheduler(session, &scheduler));
	TRY(layout_init(&layout, &options->hist, session->recording, sched_check_stacks(reading)));
	layout_note_shortfalls(&layout, session->recording);
	profile_init(&profile, session, stacks, filter, &layout.needs);
	if (!options->stdio && !options->sched.json && browser_is_available())
		TRY(browser_open(reading, &browser));

	struct metric *blocked = profile_add_metric(
		&profile,
		&(struct metric){ "blocked", true, NULL, options->hist.group == TOGGLE_ON ? 2 : 1,
				  "off-CPU nanoseconds" });

	TRY(offcpu_read(&profile, scheduler, blocked,
			profile_add_metric(&profile, &(struct metric){ "runnable", true })));
	return browser ? browse_report(browser, &profile, &layout)
		       : write_offcpu(reading, &profile, &layout, options->sched.json);
}

static const struct offcpu_options offcpu_defaults = {
	.sched.work = show_offcpu,
	.hist.weighs_waits = true,
	.hist.percentage = PERCENTAGE_RELATIVE,
	.stacks = STACK_OPTIONS_DEFAULT,
};

SCHED_ANALYSIS(why, "Explain the longest stalls: who or what each task waited for");
SCHED_ANALYSIS(offcpu, "Break down blocked and runnable time by stack, as report does for samples");
