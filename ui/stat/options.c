#include "ui/stat/options.h"

#include "util/base/text.h"
#include "util/events/arguments.h"
#include "util/events/event-syntax.h"

#define HIGHEST_CACHE_LEVEL 4

const struct stat_options stat_defaults = {
	.timing.repeat = 1,
	.view = { .big_numbers = true, .aggregation.mode = AGGREGATION_UNSET },
};

static struct error *parse_delay(void *field, const char *text)
{
	struct stat_timing *timing = field;
	uint64_t milliseconds = 0;

	timing->starts_off = text_equal(text, "-1");
	if (!timing->starts_off &&
	    (!text_to_u64(text, 10, &milliseconds) || milliseconds > UINT32_MAX))
		return error_new(ERR_USAGE, "'%s' is not a number of milliseconds", text);
	timing->delay_ms = (unsigned)milliseconds;
	return NULL;
}

static struct error *parse_separator(void *separator, const char *text)
{
	*(const char **)separator = text_equal(text, "\\t") ? "\t" : text;
	return *text ? NULL : error_new(ERR_USAGE, "the separator is empty");
}

static struct error *parse_counted_cgroups(void *values, const char *text)
{
	struct stat_options *options = values;

	options->target.all_cpus = true;
	return parse_cgroups(&options->choice.events, text);
}

static struct error *refuse_metrics(UNUSED void *field, UNUSED const char *text)
{
	return error_new(ERR_USAGE,
			 "unsupported: perfscope has no vendors' metric tables; name the "
			 "events with -e, or use perf for this");
}

static struct error *choose_aggregation(struct aggregation *aggregation, enum aggregation_mode mode)
{
	if (aggregation->mode != AGGREGATION_UNSET && aggregation->mode != mode)
		return error_new(ERR_USAGE, "counts are already for each %s",
				 aggregation_name(aggregation->mode));
	aggregation->mode = mode;
	return NULL;
}

#define DEFINE_AGGREGATION(name, mode)                                        \
	static struct error *name(void *aggregation, UNUSED const char *text) \
	{                                                                     \
		return choose_aggregation(aggregation, mode);                 \
	}

DEFINE_AGGREGATION(per_cpu, PER_CPU)
DEFINE_AGGREGATION(per_thread, PER_THREAD)
DEFINE_AGGREGATION(per_core, PER_CORE)
DEFINE_AGGREGATION(per_cluster, PER_CLUSTER)
DEFINE_AGGREGATION(per_die, PER_DIE)
DEFINE_AGGREGATION(per_socket, PER_SOCKET)
DEFINE_AGGREGATION(per_node, PER_NODE)

static struct error *per_cache(void *aggregation, const char *text)
{
	uint64_t level = 0;

	if (*text)
		TRY(error_wrap(parse_up_to(text + (*text == 'L' || *text == 'l'),
					   HIGHEST_CACHE_LEVEL, &level),
			       "the level"));
	((struct aggregation *)aggregation)->cache_level = (uint32_t)level;
	return choose_aggregation(aggregation, PER_CACHE);
}

#define FIELD(member) offsetof(struct stat_view_options, member)
static const struct option_spec view_option_table[] = {
	{ 'A', "no-aggr", OPTION_CUSTOM, FIELD(aggregation), NULL, "show each CPU and PMU apart",
	  .parse = per_cpu },
	{ 0, "no-merge", OPTION_CUSTOM, FIELD(aggregation), NULL, "the same", .parse = per_cpu },
	{ 0, "per-thread", OPTION_CUSTOM, FIELD(aggregation), NULL, "show each thread apart",
	  .parse = per_thread },
	{ 0, "per-core", OPTION_CUSTOM, FIELD(aggregation), NULL, "add the CPUs up by core",
	  .parse = per_core },
	{ 0, "per-cluster", OPTION_CUSTOM, FIELD(aggregation), NULL, "by cluster of cores",
	  .parse = per_cluster },
	{ 0, "per-cache", OPTION_CUSTOM, FIELD(aggregation), "LEVEL",
	  "by shared cache, such as L2 (default: the last)", .implied = "", .attached = true,
	  .parse = per_cache },
	{ 0, "per-die", OPTION_CUSTOM, FIELD(aggregation), NULL, "by die", .parse = per_die },
	{ 0, "per-socket", OPTION_CUSTOM, FIELD(aggregation), NULL, "by socket",
	  .parse = per_socket },
	{ 0, "per-node", OPTION_CUSTOM, FIELD(aggregation), NULL, "by NUMA node",
	  .parse = per_node },
	{ 0, "hybrid-merge", OPTION_FLAG, FIELD(merge_cores), NULL, "add up the kinds of core" },
	{ 0, "scale", OPTION_TOGGLE, FIELD(scale), NULL,
	  "scale multiplexed counts up to the whole time (the default)" },
	{ 'x', "field-separator", OPTION_CUSTOM, FIELD(separator), "SEP",
	  "print fields with this between them", .parse = parse_separator },
	{ 'j', "json-output", OPTION_FLAG, FIELD(json), NULL,
	  "print a JSON object for each count" },
	{ 'B', "big-num", OPTION_FLAG, FIELD(big_numbers), NULL,
	  "group digits as the locale does (the default)" },
	{ 0, "metric-only", OPTION_FLAG, FIELD(figures_only), NULL,
	  "print only the derived figures, side by side" },
	{ 0, "hide-zero-events", OPTION_FLAG, FIELD(hide_zeros), NULL, "leave out counts of 0" },
	{ 0, "summary", OPTION_FLAG, FIELD(summary), NULL,
	  "after the intervals, print the totals" },
	{ 0, "no-csv-summary", OPTION_FLAG, FIELD(no_csv_summary), NULL,
	  "with -x, do not start the totals with 'summary'" },
	{ 0, "interval-clear", OPTION_FLAG, FIELD(clear), NULL,
	  "clear the screen before each interval" },
	{ 'o', "output", OPTION_TEXT, FIELD(output), "FILE",
	  "print to this file; - is standard output (default: standard error)" },
	{ 0, "append", OPTION_FLAG, FIELD(append), NULL, "add to that file" },
	{ 0, "log-fd", OPTION_UNSIGNED, FIELD(log_fd), "N", "print to this descriptor" },
	{ 0, "quiet", OPTION_FLAG, FIELD(quiet), NULL, "print neither counts nor notes" },
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct stat_options, member)
const struct option_spec stat_option_table[] = {
	{ 'e', "event", OPTION_LIST, FIELD(choice.events), "EVENTS",
	  "count these events; see 'perfscope list'" },
	{ 0, "filter", OPTION_CUSTOM, FIELD(choice.events), "CONDITION",
	  "count the tracepoints of the -e before only if this holds", .parse = parse_filter },
	{ 'd', "detailed", OPTION_COUNT, FIELD(choice.detail), NULL,
	  "add data caches; twice, also code and TLBs; three times, prefetches" },
	{ 'n', "null", OPTION_FLAG, FIELD(choice.nothing), NULL, "only measure the time" },
	{ 0, "all-user", OPTION_FLAG, FIELD(choice.all_user), NULL, "count user space only" },
	{ 0, "all-kernel", OPTION_FLAG, FIELD(choice.all_kernel), NULL, "count the kernel only" },
	{ 0, "cputype", OPTION_TEXT, FIELD(choice.pmu), "KIND",
	  "count on one kind of core only, such as atom" },
	{ 0, "pmu-filter", OPTION_TEXT, FIELD(choice.pmu), "PMU",
	  "of events that several PMUs have, count this one's" },
	{ 'M', "metrics", OPTION_CUSTOM, 0, "LIST",
	  "unsupported: there are no vendors' metric tables", .parse = refuse_metrics },
	{ 'a', "all-cpus", OPTION_FLAG, FIELD(target.all_cpus), NULL,
	  "count whatever runs (the default without a command)" },
	{ 'C', "cpu", OPTION_TEXT, FIELD(target.cpus), "LIST", "count these CPUs, such as 0-3,8" },
	{ 'G', "cgroup", OPTION_CUSTOM, 0, "NAMES",
	  "count the events before only in these cgroups, one each or one for all",
	  .parse = parse_counted_cgroups },
	{ 'p', "pid", OPTION_TEXT, FIELD(target.pids), "LIST", "count these running processes" },
	{ 0, "children", OPTION_FLAG, FIELD(target.children), NULL,
	  "with -p, also count the descendants that are running already" },
	{ 't', "tid", OPTION_TEXT, FIELD(target.tids), "LIST", "count these running threads" },
	{ 'i', "no-inherit", OPTION_TOGGLE, FIELD(target.no_inherit), NULL,
	  "leave out new children and threads" },
	{ 'r', "repeat", OPTION_UNSIGNED, FIELD(timing.repeat), "N",
	  "run N times, and print means and their errors; 0 is for ever" },
	{ 0, "table", OPTION_FLAG, FIELD(view.table), NULL, "with -r, list each run's time" },
	{ 0, "pre", OPTION_TEXT, FIELD(timing.pre), "COMMAND", "run this before each run" },
	{ 0, "post", OPTION_TEXT, FIELD(timing.post), "COMMAND", "run this after each run" },
	{ 'S', "sync", OPTION_FLAG, FIELD(timing.sync), NULL, "call sync() before each run" },
	{ 'I', "interval-print", OPTION_UNSIGNED, FIELD(timing.interval_ms), "MS",
	  "print what was counted every so many milliseconds" },
	{ 0, "interval-count", OPTION_UNSIGNED, FIELD(timing.interval_count), "N",
	  "stop after N intervals" },
	{ 'D', "delay", OPTION_CUSTOM, FIELD(timing), "MS",
	  "start counting after this many milliseconds, or with -1 when --control says",
	  .parse = parse_delay },
	{ 0, "control", OPTION_TEXT, FIELD(timing.control), "CHANNELS",
	  "take enable and disable from fifo:PATH[,ANSWERS] or fd:N[,ANSWERS]" },
	{ 0, "timeout", OPTION_UNSIGNED, FIELD(timing.timeout_ms), "MS",
	  "stop after this many milliseconds, and end the command" },
	OPTIONS_OF(view_option_table, FIELD(view)),
	{ 'v', "verbose", OPTION_COUNT, FIELD(verbose), NULL, "say why events are not supported" },
	OPTIONS_LACKING("-g --group --for-each-cgroup "
			"-b --bpf-prog --bpf-counters --bpf-attr-map -T --transaction --affinity "
			"--no-affinity --iostat --metric-no-group --metric-no-merge "
			"--metric-no-threshold --percore-show-thread --record-tpebs --smi-cost "
			"--td-level --topdown --tpebs-mode"),
	{ 0 }
};

const struct option_spec stat_record_option_table[] = {
	{ 'o', "output", OPTION_TEXT, FIELD(recording), "FILE",
	  "where to write; - is standard output (default: perf.data)" },
	OPTIONS_OF(stat_option_table, 0),
	{ 0 }
};

const struct option_spec stat_report_option_table[] = {
	{ 'i', "input", OPTION_TEXT, FIELD(recording), "FILE",
	  "the recording; - is standard input (default: perf.data)" },
	OPTIONS_OF(view_option_table, FIELD(view)),
	{ 0 }
};
