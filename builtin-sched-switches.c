/* perfscope sched timehist, latency and map: context switches, one by one or summed up. */
#include "builtin-sched.h"
#include "ui/report/options.h"
#include "ui/sched/latency.h"
#include "ui/sched/map.h"
#include "ui/sched/timehist.h"
#include "ui/tui/timeline-view.h"
#include "util/sched/selection.h"

#define MOST_PRIORITY 139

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
	OPTIONS_OF(sched_selection_table, FIELD(sched)),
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
	    sched_check_stacks(reading))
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
	OPTIONS_OF(sched_thread_table, FIELD(sched)),
	OPTIONS_OF(sched_common_table, FIELD(sched)),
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
	OPTIONS_OF(sched_common_table, FIELD(sched)),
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

SCHED_ANALYSIS(timehist, "List each context switch with its wait time, delay and run time");
SCHED_ANALYSIS(latency, "Sum up how long each task waited for a CPU");
SCHED_ANALYSIS(map, "Show which task is on each CPU");
