#include "builtin-report.h"

#include "builtin.h"
#include "ui/annotate/options.h"
#include "ui/cli/always-on.h"
#include "ui/cli/filter-options.h"
#include "ui/cli/privacy.h"
#include "ui/doctor/hint.h"
#include "ui/inspect/dump.h"
#include "ui/inspect/overview.h"
#include "ui/report/options.h"
#include "ui/report/text.h"
#include "ui/report/thread-counts.h"
#include "ui/tui/report-view.h"
#include "util/profile/event-metrics.h"
#include "util/profile/unit.h"
#include "util/session/losses.h"

#define FIELD(member) offsetof(struct report_options, member)
const struct option_spec report_option_table[] = {
	{ 0, "stdio", OPTION_FLAG, FIELD(stdio), NULL, "print text, even on a terminal" },
	{ 0, "stdio-color", OPTION_CHOICE, FIELD(colour), "auto|always|never",
	  "when to colour the text", .implied = "always" },
	{ 0, "tui", OPTION_FLAG, FIELD(tui), NULL, "open the browser (the default on a terminal)" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "print JSON" },
	OPTIONS_OF(hist_option_table, FIELD(hist)),
	{ 0, "group-sort-idx", OPTION_UNSIGNED, FIELD(hist.group_sort_index), "N",
	  "order a group's entries by its event N, counted from 0" },
	{ 0, "skip-empty", OPTION_TOGGLE, FIELD(hist.skip_empty), NULL,
	  "leave out the tables of events without samples (the default)" },
	{ 0, "ignore-callees", OPTION_TEXT, FIELD(hist.ignore_callees), "REGEX",
	  "count what these functions call as their own" },
	{ 0, "raw-trace", OPTION_FLAG, FIELD(hist.raw_trace), NULL,
	  "show tracepoints' fields as plain values, without their print format" },
	{ 0, "ns", OPTION_FLAG, FIELD(hist.nanoseconds), NULL,
	  "show the time key to the nanosecond" },
	{ 'T', "threads", OPTION_FLAG, FIELD(hist.thread_counts), NULL,
	  "add each thread's totals of events, as perf record -s takes them" },
	{ 0, "pretty", OPTION_CHOICE, FIELD(count_style), "normal|raw",
	  "give those totals a row for each thread (the default), or for each count" },
	{ 0, "latency", OPTION_FLAG, FIELD(hist.by_latency), NULL,
	  "rank by share of wall time: a sample counts less while other threads run" },
	{ 0, "parallelism", OPTION_TEXT, FIELD(hist.parallelism), "LEVELS",
	  "only samples taken while this many threads ran, such as 1,4-8" },
	OPTIONS_OF(filter_option_table, FIELD(filter)),
	OPTIONS_OF(event_switch_option_table, FIELD(switches)),
	{ 0, "socket-filter", OPTION_TEXT, FIELD(filter.socket), "N",
	  "only the CPUs of this processor socket" },
	{ 0, "disable-order", OPTION_FLAG, FIELD(reading.session.keeps_file_order), NULL,
	  "take the records in the file's order, not by time" },
	OPTIONS_OF(stack_option_table, FIELD(stacks)),
	{ 'b', "branch-stack", OPTION_TOGGLE, FIELD(unit.branch_stack), NULL,
	  "count branches instead of samples (the default if they were recorded)" },
	{ 0, "branch-history", OPTION_FLAG, FIELD(unit.branch_history), NULL,
	  "put the branches that led to each sample into the call graph" },
	{ 0, "total-cycles", OPTION_FLAG, FIELD(unit.total_cycles), NULL,
	  "rank basic blocks by their cycles" },
	{ 0, "mem-mode", OPTION_FLAG, FIELD(unit.mem_mode), NULL,
	  "show memory accesses, weighted by their latency" },
	OPTIONS_OF(annotate_option_table, FIELD(annotate)),
	OPTIONS_OF(overview_option_table, FIELD(overview)),
	OPTIONS_OF(itrace_option_table, FIELD(reading.session.itrace)),
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTION_ALWAYS_ON('m', "modules", "name the code of kernel modules"),
	OPTION_ALWAYS_ON(0, "demangle-kernel", "demangle the kernel's names too"),
	OPTION_ADDR2LINE_HINT,
	OPTION_HINT("addr2line-style", "STYLE", "the same"),
	OPTION_OBJDUMP_HINT,
	OPTIONS_LACKING("--gtk --samples --show-ref-call-graph"),
	{ 0 }
};

static void write_json(struct reading *reading, const struct report *report,
		       const struct header_options *header)
{
	struct json_writer writer = { .output = &reading->output };

	json_begin_object(&writer, NULL);
	header_write_json(&writer, reading->recording, header);
	json_write(&writer, "lost_samples", json_unsigned(losses_count(reading->session)));
	report_write_json(&writer, report);
	if (report->layout->options.thread_counts)
		thread_counts_write_json(&writer, &report->profile->thread_counts,
					 &reading->recording->events);
	json_end(&writer);
}

static void show_text(struct reading *reading, const struct report *report,
		      const struct report_options *options)
{
	const struct header_options *header = &options->overview.header;
	const bool quiet = reading->options->quiet;

	header_show(reading, header);
	if (!quiet && !header_is_wanted(header))
		strbuf_add_text(
			&reading->output.text,
			"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
	if (!quiet)
		report_show_preamble(&reading->output, report);
	report_show_text(&reading->output, report, quiet);
	thread_counts_show(&reading->output, &report->profile->thread_counts,
			   &reading->recording->events, options->count_style);
}

static struct error *show_report(struct reading *reading, const struct report_options *options,
				 const struct profile *profile, const struct layout *layout)
{
	CLEANUP(report_destroy_cleanup) struct report *report = NULL;

	if (options->colour != COLOUR_AUTO)
		reading->output.colour = options->colour == COLOUR_ALWAYS;
	TRY(report_create(profile, layout, NULL, &report));
	report_note_no_match(report);
	if (options->json)
		write_json(reading, report, &options->overview.header);
	else
		show_text(reading, report, options);
	return NULL;
}

static bool wants_browser(const struct report_options *options)
{
	if (options->stdio || options->json || options->overview.header.show ||
	    options->hist.thread_counts)
		return false;
	return browser_is_available();
}

static struct error *read_and_show(struct reading *reading, const struct report_options *options,
				   const struct filter *filter, const struct layout *layout)
{
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;
	struct stack_options stack_options = options->stacks;
	struct event_switch gate;

	TRY(event_switch_init(&gate, &options->switches, reading->recording));
	if (wants_browser(options))
		TRY(browser_open(reading, &browser));
	else
		stack_options = layout_least_stacks(layout, stack_options);

	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks = stacks_create(reading->session, &stack_options);
	AUTO_PROFILE struct profile profile;

	profile_init(&profile, reading->session, stacks, filter, &layout->needs);
	profile_count_each_event(&profile);
	TRY(event_switch_read_profile(&gate, &profile));
	TRY(profile_check_not_empty(&profile));
	doctor_hint(&profile, false);
	privacy_protect_unnamed_kernel_code(reading, stacks, options->reading.verbose);
	if (browser)
		browser_set_annotate_options(browser, &options->annotate);
	if (browser)
		return browse_report(browser, &profile, layout);
	return show_report(reading, options, &profile, layout);
}

static struct error *inspect(struct reading *reading, struct overview_options options, bool json)
{
	CLEANUP(user_data_report_deinit) struct user_data_report user_data = { 0 };
	struct session *session = reading->session;

	if (options.header.only)
		options = (struct overview_options){ .header = options.header };
	if (options.dump && (json || options.stats == STATS_USER_DATA))
		return error_new(ERR_USAGE, "-D goes with neither --json nor --stats=ud");
	if (options.tasks || options.mmaps) /* perf's tree always starts with the idle task */
		machine_thread(&session->machine, 0, 0);
	session->machine.exits.keep_all |= options.mmaps;
	overview_begin(reading, &options, json);

	const struct tool tool = options.dump ? dump_tool(reading) : (struct tool){ 0 };

	if (options.stats == STATS_USER_DATA)
		TRY(user_data_report_read(&user_data, session));
	else if (!options.header.only)
		TRY(session_run(session, &tool));
	overview_show(reading, &options, &user_data, json);
	return NULL;
}

struct error *report_analyse(struct reading *reading, const void *context)
{
	const struct report_options *options = context;
	const struct recording *recording = reading->recording;
	struct hist_options hist = options->hist;
	AUTO_LAYOUT struct layout layout = { 0 };
	AUTO_FILTER struct filter filter = { 0 };

	if (overview_is_wanted(&options->overview))
		return inspect(reading, options->overview, options->json);
	hist.verbose = options->reading.verbose && !options->json && !wants_browser(options);
	hist.may_weigh_latency = true;
	TRY(profile_unit_choose(&options->unit, recording, &hist.unit));
	TRY(layout_init(&layout, &hist, recording, profile_unit_has_stacks(hist.unit, recording)));
	layout.needs.branch_runs = wants_browser(options);
	layout_note_shortfalls(&layout, recording);
	TRY(filter_init(&filter, &options->filter, reading->session));
	TRY(read_and_show(reading, options, &filter, &layout));
	filter_note_idle_names(&filter, reading->notes);
	return NULL;
}

struct error *report_settle_options(struct report_options *options, char *const *operands)
{
	if (operands[0] && operands[1])
		return error_new(ERR_USAGE, "'%s' is one operand too many", operands[1]);
	if (options->tui && (options->stdio || options->json))
		return error_new(ERR_USAGE, "--tui goes with neither --stdio nor --json");
	if (operands[0] && overview_is_wanted(&options->overview))
		return error_new(ERR_USAGE, "'%s' would filter symbols, and none are shown%s",
				 operands[0],
				 options->overview.stats ? "; did you mean --stats=ud?" : "");
	TRY(annotate_options_check(&options->annotate));
	if (operands[0])
		options->hist.symbol_filter = operands[0];
	options->unit.branch_history |= options->hist.call_graph.branches;
	return NULL;
}

static struct error *run_report(const void *context, char *const *operands)
{
	struct report_options options = *(const struct report_options *)context;

	TRY(report_settle_options(&options, operands));
	return reading_run(&options.reading, report_analyse, &options);
}

const struct command report_command = {
	.name = "report",
	.summary = "Show where the samples fell, with call graphs",
	.operands = "[PART-OF-A-SYMBOL]",
	.options = report_option_table,
	.defaults = &(const struct report_options){ .stacks = STACK_OPTIONS_DEFAULT,
						    .reading.session.itrace.events = ITRACE_ALL },
	.size = sizeof(struct report_options),
	.run = run_report,
};
