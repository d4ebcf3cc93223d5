#include "ui/top/options.h"

#include "ui/annotate/options.h"
#include "ui/cli/always-on.h"
#include "ui/record/record.h"
#include "util/base/text.h"
#include "util/events/arguments.h"
#include "util/events/event-syntax.h"

#define SHORTEST_DELAY (100 * NS_PER_MS)
#define LONGEST_DELAY (3600 * NS_PER_S)

const struct top_command_options top_defaults = {
	.top = { .version = record_version,
		 .stacks = STACK_OPTIONS_DEFAULT,
		 .delay = 2 * NS_PER_S },
	.reading.no_pager = true,
};

static struct error *parse_delay(void *field, const char *text)
{
	uint64_t *delay = field;

	if (text_to_duration(text, NS_PER_S, delay) && *delay >= SHORTEST_DELAY &&
	    *delay <= LONGEST_DELAY)
		return NULL;
	return error_new(ERR_USAGE, "'%s' is not a number of seconds from 0.1 to 3600", text);
}

/* The length of the leading "MODE[,SIZE]", with its comma. 0 if the text starts with no mode. */
static size_t length_of_recording_mode(const char *text)
{
	const size_t length = strcspn(text, ",");
	AUTO_FREE char *mode = xstrndup(text, length);
	struct error *unknown = parse_call_graph(&(struct stack_sampling){ 0 }, mode);
	const char *next = text + length + (text[length] == ',');
	const size_t digits = strspn(next, "0123456789");

	error_free(unknown);
	if (unknown)
		return 0;
	return digits && (!next[digits] || next[digits] == ',') ? length + 1 + digits : length;
}

/* How stacks are taken, then how they are shown. Either part may be missing. */
static struct error *parse_both_call_graphs(void *field, const char *text)
{
	struct top_options *options = field;
	const size_t length = length_of_recording_mode(text);
	AUTO_FREE char *mode = xstrndup(text, length);

	if (length)
		TRY(parse_call_graph(&options->record.sampling.call_graph, mode));
	else
		options->record.sampling.wants_stacks = true;
	text += length + (text[length] == ',');
	return *text ? call_graph_options_parse(&options->hist.call_graph, text) : NULL;
}

#define FIELD(member) offsetof(struct record_options, member)
static const struct option_spec watching_option_table[] = {
	{ 'a', "all-cpus", OPTION_FLAG, FIELD(target.all_cpus), NULL,
	  "watch whatever runs (the default, if you may; else your own processes)" },
	{ 'C', "cpu", OPTION_TEXT, FIELD(target.cpus), "LIST", "watch these CPUs, such as 0-3,8" },
	{ 'p', "pid", OPTION_TEXT, FIELD(target.pids), "LIST", "watch these processes" },
	{ 0, "descendants", OPTION_FLAG, FIELD(target.children), NULL,
	  "with -p, also watch the descendants that are running already" },
	{ 't', "tid", OPTION_TEXT, FIELD(target.tids), "LIST", "watch these threads" },
	{ 'u', "uid", OPTION_TEXT, FIELD(target.user), "USER", "watch this user's processes" },
	{ 'i', "no-inherit", OPTION_TOGGLE, FIELD(target.no_inherit), NULL,
	  "leave out new children and threads (the default with -t)" },
	{ 'e', "event", OPTION_LIST, FIELD(events), "EVENTS",
	  "sample these events; see 'perfscope list'" },
	{ 0, "filter", OPTION_CUSTOM, FIELD(events), "CONDITION",
	  "sample the tracepoints of the -e before only if this holds", .parse = parse_filter },
	{ 'G', "cgroup", OPTION_CUSTOM, FIELD(events), "NAMES",
	  "sample the events before only in these cgroups, one each or one for all",
	  .parse = parse_cgroups },
	{ 0, "all-cgroups", OPTION_FLAG, FIELD(sampling.cgroups), NULL,
	  "take each sample's cgroup, for --sort cgroup" },
	{ 'F', "freq", OPTION_CUSTOM, FIELD(sampling.frequency), "HZ|max",
	  "take this many samples a second (default: 4000)", .parse = parse_frequency },
	{ 'c', "count", OPTION_CUSTOM, FIELD(sampling.period), "N", "take a sample every N events",
	  .parse = parse_period },
	{ 'K', "hide_kernel_symbols", OPTION_FLAG, FIELD(sampling.all_user), NULL,
	  "sample user space only" },
	{ 'U', "hide_user_symbols", OPTION_FLAG, FIELD(sampling.all_kernel), NULL,
	  "sample the kernel only" },
	{ 'b', "branch-any", OPTION_FLAG, FIELD(sampling.any_branch), NULL,
	  "count the last branches instead of samples" },
	{ 'j', "branch-filter", OPTION_CUSTOM, FIELD(sampling.branch_filter), "LIST",
	  "the same for branches of these kinds, such as any_call,u",
	  .parse = parse_branch_filter },
	{ 0, "no-bpf-event", OPTION_FLAG, FIELD(sampling.no_bpf), NULL,
	  "do not name BPF programs as they load" },
	{ 'm', "mmap-pages", OPTION_CUSTOM, FIELD(ring_size), "SIZE",
	  "each CPU's buffer, in pages or with a unit such as 8M", .parse = parse_ring_size },
	{ 'r', "realtime", OPTION_CUSTOM, FIELD(realtime_priority), "PRIORITY",
	  "empty the buffers at this real-time priority", .parse = parse_priority },
	{ 'g', NULL, OPTION_FLAG, FIELD(sampling.wants_stacks), NULL,
	  "take stacks, for call graphs and the flame graph" },
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct top_options, member)
static const struct option_spec showing_option_table[] = {
	{ 0, "call-graph", OPTION_CUSTOM, 0, "MODE,SHAPE",
	  "take stacks by unwind, fp, dwarf or lbr, and show them as report's --call-graph says",
	  .parse = parse_both_call_graphs },
	{ 0, "children", OPTION_TOGGLE, FIELD(hist.children), NULL,
	  "count samples in their callers too (the default; --no-children turns it off)" },
	{ 0, "ignore-callees", OPTION_TEXT, FIELD(hist.ignore_callees), "REGEX",
	  "count what these functions call as their own" },
	OPTIONS_OF(stack_option_table, FIELD(stacks)),
	{ 'd', "delay", OPTION_CUSTOM, FIELD(delay), "SECONDS",
	  "the time between updates (default: 2)", .parse = parse_delay },
	{ 'z', "zero", OPTION_FLAG, FIELD(zero), NULL,
	  "show only the samples since the last update, instead of letting older ones fade" },
	{ 's', "sort", OPTION_TEXT, FIELD(hist.sort), "KEYS",
	  "group by these keys: comm, pid, dso, symbol, srcline, cpu, ... (default: dso,symbol)" },
	{ 0, "fields", OPTION_TEXT, FIELD(hist.fields), "KEYS",
	  "show these columns: overhead, overhead_children, sample, period and any key" },
	{ 'H', "hierarchy", OPTION_FLAG, FIELD(hist.hierarchy), NULL,
	  "nest each sort key under the one before" },
	{ 'n', "show-nr-samples", OPTION_FLAG, FIELD(hist.show_samples), NULL,
	  "add a column with the number of samples" },
	{ 0, "show-total-period", OPTION_FLAG, FIELD(hist.show_period), NULL,
	  "add a column with the sum of periods" },
	{ 'w', "column-widths", OPTION_TEXT, FIELD(hist.widths), "N,N,...",
	  "the columns' widths; 0 fits the contents" },
	{ 0, "group-sort-idx", OPTION_UNSIGNED, FIELD(hist.group_sort_index), "N",
	  "order a group's entries by its event N, counted from 0" },
	{ 0, "raw-trace", OPTION_FLAG, FIELD(hist.raw_trace), NULL,
	  "show tracepoints' fields as plain values, without their print format" },
	{ 'E', "entries", OPTION_UNSIGNED, FIELD(hist.most_entries), "N",
	  "show the first N entries (default: all; with --stdio, a screenful)" },
	{ 'f', "count-filter", OPTION_UNSIGNED, FIELD(hist.least_samples), "N",
	  "leave out entries with fewer samples" },
	{ 0, "percent-limit", OPTION_DOUBLE, FIELD(hist.percent_limit), "PERCENT",
	  "leave out entries and calls below this share" },
	{ 0, "percentage", OPTION_CHOICE, FIELD(hist.percentage), "absolute|relative",
	  "shares of all samples (the default), or of those that the filters leave" },
	{ 0, "comms", OPTION_TEXT, FIELD(filter.comms), "NAMES",
	  "only threads with these names or globs" },
	{ 0, "dsos", OPTION_TEXT, FIELD(filter.dsos), "NAMES", "only code in these binaries" },
	{ 0, "symbols", OPTION_TEXT, FIELD(filter.symbols), "NAMES", "only these functions" },
	{ 0, "kallsyms", OPTION_TEXT, FIELD(session.symbols.kallsyms), "FILE",
	  "take kernel symbols from this copy of /proc/kallsyms" },
	{ 'k', "vmlinux", OPTION_TEXT, FIELD(session.symbols.vmlinux), "FILE",
	  "take kernel symbols from this kernel image" },
	{ 0, "no-demangle", OPTION_FLAG, FIELD(session.symbols.no_demangle), NULL,
	  "show C++ and Rust names as they are in the binary" },
	OPTION_ALWAYS_ON(0, "demangle-kernel", "demangle the kernel's names too"),
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct top_command_options, member)
const struct option_spec top_option_table[] = {
	{ 0, "stdio", OPTION_FLAG, FIELD(stdio), NULL,
	  "print each update as text, even on a terminal" },
	{ 0, "tui", OPTION_FLAG, FIELD(tui), NULL, "open the browser (the default on a terminal)" },
	{ 0, "iterations", OPTION_UNSIGNED, FIELD(iterations), "N",
	  "print N updates as text, and stop" },
	OPTIONS_OF(watching_option_table, FIELD(top.record)),
	OPTIONS_OF(showing_option_table, FIELD(top)),
	OPTIONS_OF(annotate_option_table, FIELD(annotate)),
	{ 'q', "quiet", OPTION_FLAG, FIELD(reading.quiet), NULL,
	  "leave out warnings and comments" },
	{ 'v', "verbose", OPTION_COUNT, FIELD(reading.verbose), NULL, "say more" },
	OPTION_ADDR2LINE_HINT,
	OPTION_OBJDUMP_HINT,
	OPTIONS_LACKING(
		"-D --dump-symtab --branch-history --force --group "
		"--ignore-vmlinux --namespaces --num-thread-synthesize --overwrite "
		"--proc-map-timeout --show-on-off-events --switch-off --switch-on --sym-annotate"),
	{ 0 }
};

static bool names_key(const char *list, const char *key)
{
	AUTO_STRBUF struct strbuf item = { 0 };

	/* A leading + adds the keys to the default ones. */
	list += *list == '+';
	while (text_next_item(&list, ',', &item)) {
		if (text_equal(strbuf_text(&item), key))
			return true;
	}
	return false;
}

struct error *top_settle_options(struct top_command_options *options)
{
	struct record_options *record = &options->top.record;

	if (options->tui && (options->stdio || options->iterations))
		return error_new(ERR_USAGE, "--tui goes with neither --stdio nor --iterations");
	if (record->sampling.all_user && record->sampling.all_kernel)
		return error_new(ERR_USAGE, "-K and -U together would leave nothing to show");
	if (record->target.children && !record->target.pids)
		return error_new(ERR_USAGE, "--descendants needs -p");
	options->stdio |= options->iterations > 0;
	record->sampling.cpu = true; /* for the sort key */
	record->sampling.cgroups |= names_key(options->top.hist.sort ?: "", "cgroup") ||
				    names_key(options->top.hist.fields ?: "", "cgroup");
	return annotate_options_check(&options->annotate);
}
