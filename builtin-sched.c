/* perfscope sched: when tasks ran, how long they waited, and why. */
#include "builtin.h"
#include "ui/cli/filter-options.h"
#include "ui/cli/privacy.h"
#include "ui/cli/reading.h"
#include "ui/inspect/dump.h"
#include "ui/path/view.h"
#include "ui/record/record.h"
#include "ui/report/options.h"
#include "ui/report/text.h"
#include "ui/sched/latency.h"
#include "ui/sched/map.h"
#include "ui/sched/timehist.h"
#include "ui/sched/why.h"
#include "ui/tui/report-view.h"
#include "ui/tui/timeline-view.h"
#include "util/base/text.h"
#include "util/events/event-syntax.h"
#include "util/events/presets.h"
#include "util/path/rows.h"
#include "util/sched/offcpu.h"
#include "util/sched/selection.h"

#define MOST_PRIORITY 139

/* What every subcommand has. It comes first in their options. */
struct sched_options {
	struct reading_options reading;
	struct filter_options filter;
	bool json, dump;
	struct error *(*work)(struct reading *reading, const struct filter *filter,
			      const void *options);
};

#define FIELD(member) offsetof(struct sched_options, member)
static const struct option_spec common_table[] = {
	{ 0, "time", OPTION_TEXT, FIELD(filter.time), "START,STOP",
	  "only this span, in seconds; either end may be left out" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "write JSON" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	{ 'D', "dump-raw-trace", OPTION_FLAG, FIELD(dump), NULL, "dump every record instead" },
	{ 0 }
};

static const struct option_spec thread_table[] = {
	{ 't', "tid", OPTION_TEXT, FIELD(filter.tids), "TIDS", "only these threads" },
	{ 0, "comms", OPTION_TEXT, FIELD(filter.comms), "NAMES",
	  "only threads with these names or globs" },
	{ 0, "workload", OPTION_FLAG, FIELD(filter.workload), NULL,
	  "only the recorded command or processes, and their descendants" },
	{ 0 }
};

static const struct option_spec selection_table[] = {
	{ 'p', "pid", OPTION_TEXT, FIELD(filter.pids), "PIDS", "only these processes" },
	OPTIONS_OF(thread_table, 0),
	{ 'C', "cpu", OPTION_TEXT, FIELD(filter.cpus), "CPUS", "only these CPUs, such as 0-3,8" },
	OPTIONS_OF(common_table, 0),
	{ 0 }
};
#undef FIELD

static struct error *work_with_filter(struct reading *reading, const void *context)
{
	const struct sched_options *options = context;
	AUTO_FILTER struct filter filter = { 0 };

	TRY(filter_init(&filter, &options->filter, reading->session));
	TRY(options->work(reading, &filter, options));
	if (!reading->output.failure)
		filter_note_idle_names(&filter, reading->notes);
	return NULL;
}

static struct error *dump_records(struct reading *reading, const void *context UNUSED)
{
	const struct tool tool = dump_tool(reading);

	privacy_protect_raw_view(reading);
	return session_run(reading->session, &tool);
}

static struct error *run_sched(const void *context, char *const *operands UNUSED)
{
	const struct sched_options *options = context;

	if (options->dump && options->json)
		return error_new(ERR_USAGE, "-D does not go with --json");
	return reading_run(&options->reading, options->dump ? dump_records : work_with_filter,
			   options);
}

/* Whether the recording has stacks. If not, it says so. */
static bool check_stacks(struct reading *reading)
{
	if (recording_has_stacks(reading->recording))
		return true;
	notes_add(reading->notes, NOTE_WARNING,
		  "samples do not have callchains; record with -g to see where tasks wait");
	return false;
}

/* `text` is NULL if the option was not given. */
static struct error *parse_ranges(struct ranges *ranges, const char *option, const char *text,
				  uint64_t most)
{
	return text ? error_wrap(ranges_parse(ranges, text, most), "%s", option) : NULL;
}

struct timehist_options {
	struct sched_options sched;
	struct timehist_format format;
	struct chain_options chains;
	struct stack_options stacks;
	const char *priorities;
	bool call_graph, idle_only, tui;
};

#define FIELD(member) offsetof(struct timehist_options, member)
static const struct option_spec timehist_table[] = {
	{ 'g', "call-graph", OPTION_FLAG, FIELD(call_graph), NULL,
	  "show call chains (the default; --no-call-graph turns it off)" },
	{ 0, "max-stack", OPTION_UNSIGNED, FIELD(chains.most_frames), "N",
	  "show at most N frames of a chain (default: 5)" },
	{ 'x', "excl", OPTION_LIST, FIELD(chains.excluded), "SYM[,SYM...]",
	  "drop these frames (globs allowed) and collapse repeated ones" },
	{ 0, "inline", OPTION_TOGGLE, FIELD(chains.inlines), NULL,
	  "show inlined functions in chains (the default with DWARF stacks)" },
	OPTIONS_OF(unwinding_option_table, FIELD(stacks)),
	{ 's', "summary", OPTION_FLAG, FIELD(format.summary_only), NULL,
	  "show only a summary by thread" },
	{ 'S', "with-summary", OPTION_FLAG, FIELD(format.with_summary), NULL,
	  "show the switches, then the summary" },
	{ 'w', "wakeups", OPTION_FLAG, FIELD(format.wakeups), NULL, "show wake-ups" },
	{ 'M', "migrations", OPTION_FLAG, FIELD(format.migrations), NULL, "show migrations" },
	{ 'V', "cpu-visual", OPTION_FLAG, FIELD(format.cpu_visual), NULL,
	  "mark each line's CPU in a column of its own" },
	{ 'n', "next", OPTION_FLAG, FIELD(format.next), NULL, "show the task that runs next" },
	{ 'I', "idle-hist", OPTION_FLAG, FIELD(idle_only), NULL,
	  "show only switches to and from idle, and count only idle time" },
	{ 0, "state", OPTION_FLAG, FIELD(format.state), NULL,
	  "show the state in which a task leaves; in a summary, wait times" },
	{ 0, "show-prio", OPTION_FLAG, FIELD(format.priority), NULL, "show the task's priority" },
	{ 0, "prio", OPTION_TEXT, FIELD(priorities), "PRIOS",
	  "only these priorities, such as 0,120-129" },
	{ 'P', "pre-migrations", OPTION_FLAG, FIELD(format.pre_migrations), NULL,
	  "show the part of the delay before the task's last migration" },
	{ 0, "tui", OPTION_FLAG, FIELD(tui), NULL, "browse the timeline" },
	OPTIONS_OF(selection_table, FIELD(sched)),
	{ 0 }
};
#undef FIELD

static struct error *browse_timehist(struct reading *reading, const struct filter *filter,
				     const struct timehist_options *options)
{
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;
	AUTO_TIMELINE struct timeline timeline = { 0 };
	struct stack_options stacks = options->stacks;

	stacks.max_stack = DEFAULT_MAX_STACK;
	stacks.inlines = toggle_or(options->chains.inlines, true);
	if (options->sched.json || options->idle_only || options->priorities ||
	    options->chains.excluded.values.count || !timehist_format_is_plain(&options->format))
		return error_new(
			ERR_USAGE,
			"--tui goes only with -p, -t, --comms, -C and --time, not with options for the table");
	TRY(browser_open(reading, &browser));
	TRY(timeline_read(&timeline, reading->session, options->call_graph ? &stacks : NULL));
	return browse_timeline(browser, &timeline, filter);
}

static struct error *show_timehist(struct reading *reading, const struct filter *filter,
				   const void *context)
{
	const struct timehist_options *options = context;
	CLEANUP(scheduler_destroy_cleanup) struct scheduler *scheduler = NULL;
	CLEANUP(ranges_deinit) struct ranges priorities = { 0 };
	CLEANUP(chains_deinit) struct chains chains = { 0 };

	if (options->tui)
		return browse_timehist(reading, filter, options);
	TRY(parse_ranges(&priorities, "--prio", options->priorities, MOST_PRIORITY));
	TRY(scheduler_create(reading->session, &scheduler));
	if (options->call_graph && (!options->format.summary_only || options->idle_only) &&
	    check_stacks(reading))
		chains_init(&chains, reading->session, &options->stacks, &options->chains);

	CLEANUP(timehist_deinit)
	struct timehist timehist = {
		.scheduler = scheduler,
		.filter = filter,
		.priorities = &priorities,
		.chains = chains.stacks ? &chains : NULL,
		.idle_only = options->idle_only,
	};

	return (options->sched.json ? timehist_show_json : timehist_show_text)(
		&reading->output, &timehist, &options->format);
}

static const struct timehist_options timehist_defaults = {
	.sched.work = show_timehist,
	.chains.most_frames = 5,
	.call_graph = true,
};

struct latency_options {
	struct sched_options sched;
	struct latency_order order;
	bool by_thread, histogram;
	enum latency_scale scale;
};

#define FIELD(member) offsetof(struct latency_options, member)
static const struct option_spec latency_table[] = {
	{ 's', "sort", OPTION_CUSTOM, FIELD(order), "KEYS",
	  "sort by runtime, switch, avg, max, p50, p99 or pid (default: avg,max,switch,runtime)",
	  .parse = latency_order_parse },
	{ 'p', "pids", OPTION_FLAG, FIELD(by_thread), NULL,
	  "give each thread a row, rather than each name" },
	{ 'H', "histogram", OPTION_FLAG, FIELD(histogram), NULL,
	  "draw the distribution of delays" },
	{ 0, "hist-mode", OPTION_CHOICE, FIELD(scale), "log|linear",
	  "the same, in buckets that double (the default) or of 100 us each" },
	{ 'C', "CPU", OPTION_TEXT, FIELD(sched.filter.cpus), "CPUS",
	  "only these CPUs, such as 0-3,8" },
	OPTIONS_OF(thread_table, FIELD(sched)),
	OPTIONS_OF(common_table, FIELD(sched)),
	{ 0 }
};
#undef FIELD

static struct error *show_latency(struct reading *reading, const struct filter *filter,
				  const void *context)
{
	const struct latency_options *options = context;
	CLEANUP(latency_deinit) struct latency latency = { 0 };

	TRY(latency_read(&latency, reading->session, filter, !options->by_thread, &options->order));
	if (options->sched.json) {
		latency_show_json(&reading->output, &latency, options->scale);
		return NULL;
	}
	latency_show_table(&reading->output, &latency);
	if (options->histogram || options->scale != LATENCY_SCALE_UNSET)
		latency_show_histogram(&reading->output, &latency, options->scale);
	return NULL;
}

static const struct latency_options latency_defaults = {
	.sched.work = show_latency,
	.scale = LATENCY_SCALE_UNSET,
	.order = { { LATENCY_BY_AVERAGE, LATENCY_BY_MAXIMUM, LATENCY_BY_SWITCHES,
		     LATENCY_BY_RUNTIME },
		   4 },
};

struct map_options {
	struct sched_options sched;
	const char *colour_cpus, *colour_tids;
	bool compact;
};

#define FIELD(member) offsetof(struct map_options, member)
static const struct option_spec map_table[] = {
	{ 0, "compact", OPTION_FLAG, FIELD(compact), NULL,
	  "give columns only to CPUs that switch" },
	{ 0, "cpus", OPTION_TEXT, FIELD(sched.filter.cpus), "CPUS",
	  "only these CPUs, such as 0-3,8" },
	{ 0, "workload", OPTION_FLAG, FIELD(sched.filter.workload), NULL,
	  "only the recorded command or processes, and their descendants" },
	{ 0, "task-name", OPTION_TEXT, FIELD(sched.filter.comms), "NAMES",
	  "only switches to and from tasks with these names; others show as -" },
	{ 0, "fuzzy-name", OPTION_FLAG, FIELD(sched.filter.comms_are_parts), NULL,
	  "a part of a name is enough for --task-name" },
	{ 0, "color-cpus", OPTION_TEXT, FIELD(colour_cpus), "CPUS",
	  "highlight these CPUs on a terminal" },
	{ 0, "color-pids", OPTION_TEXT, FIELD(colour_tids), "TIDS",
	  "highlight these threads on a terminal" },
	OPTIONS_OF(common_table, FIELD(sched)),
	{ 0 },
};
#undef FIELD

static struct error *show_map(struct reading *reading, const struct filter *filter,
			      const void *context)
{
	const struct map_options *options = context;
	CLEANUP(scheduler_destroy_cleanup) struct scheduler *scheduler = NULL;
	CLEANUP(map_view_deinit)
	struct map_view view = { .filter = filter,
				 .writer.output = &reading->output,
				 .json = options->sched.json,
				 .compact = options->compact };

	TRY(parse_ranges(&view.coloured_cpus, "--color-cpus", options->colour_cpus, LIMIT_CPUS));
	TRY(parse_ranges(&view.coloured_tids, "--color-pids", options->colour_tids, INT32_MAX));
	TRY(scheduler_create(reading->session, &scheduler));
	view.scheduler = scheduler;

	const struct sched_observer observer = map_view_begin(&view);
	struct error *error = scheduler_run(scheduler, &observer);

	if (!error && !view.has_switches)
		selection_note_emptiness(filter, NULL, scheduler);
	map_view_end(&view);
	return error;
}

static const struct map_options map_defaults = { .sched.work = show_map };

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
	OPTIONS_OF(selection_table, FIELD(sched)),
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
	check_stacks(reading);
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
	TRY(layout_init(&layout, &options->hist, session->recording, check_stacks(reading)));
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
		hist.sort = sort = xasprintf(PATH_SORT "%s%s", hist.sort ? "," : "",
					     hist.sort ? hist.sort + 1 : "");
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

static struct error *select_scheduler(const void *context UNUSED, struct requests *requests,
				      struct record_options *options, struct notes *notes UNUSED)
{
	/* Waits are caused by other tasks, so neither a command nor -p narrows the recording. */
	options->target.whole_machine = true;
	/* They mend the switches that the tracepoint misses. */
	options->sampling.switches |= !options->target.cpus;
	TRY(preset_scheduler(requests));
	if (!events_were_chosen(&options->events) && !options->off_cpu)
		return preset_scheduler_timer(requests, &options->sampling);
	return NULL;
}

static struct error *run_record(const void *options, char *const *command)
{
	return record_command_run(options, &(const struct record_preset){ select_scheduler },
				  command);
}

static const struct command sched_record_command =
	RECORD_COMMAND("Record what the scheduler does on every CPU", record_option_table,
		       record_defaults, run_record);

/* A subcommand that reads a recording has a NAME_table, and NAME_defaults that name its work. */
#define ANALYSIS(NAME, text)                                                                    \
	&(const struct command)                                                                 \
	{                                                                                       \
		.name = #NAME, .summary = (text), .options = NAME##_table,                      \
		.defaults = &NAME##_defaults, .size = sizeof(NAME##_defaults), .run = run_sched \
	}

static const struct command *const subcommands[] = {
	ANALYSIS(timehist, "List each context switch with its wait time, delay and run time"),
	ANALYSIS(latency, "Sum up how long each task waited for a CPU"),
	ANALYSIS(map, "Show which task is on each CPU"),
	ANALYSIS(why, "Explain the longest stalls: who or what each task waited for"),
	ANALYSIS(offcpu,
		 "Break down blocked and runnable time by stack, as report does for samples"),
	ANALYSIS(path, "Find what the wall time waited for, and estimate what a change would gain"),
	&sched_record_command,
	&sched_watch_command,
	&script_command,
	NULL,
};

const struct command sched_command = {
	.name = "sched",
	.summary = "Show when tasks ran, how long they waited, and why",
	.subcommands = subcommands,
};
