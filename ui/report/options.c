#include "ui/report/options.h"

#include "util/base/text.h"

static struct error *parse_time_quantum(void *field, const char *text)
{
	uint64_t *quantum = field;

	if (text_to_duration(text, 1, quantum) && *quantum)
		return NULL;
	return error_new(ERR_USAGE, "'%s' is not a length of time such as 10ms", text);
}

#define FIELD(member) offsetof(struct hist_options, member)
const struct option_spec hist_option_table[] = {
	{ 's', "sort", OPTION_TEXT, FIELD(sort), "KEYS",
	  "group by these keys: comm, pid, tid, dso, symbol, srcline, cpu, time, ..." },
	{ 'F', "fields", OPTION_TEXT, FIELD(fields), "KEYS",
	  "show these columns: overhead, overhead_children, sample, period and any key" },
	{ 0, "children", OPTION_TOGGLE, FIELD(children), NULL,
	  "count samples in their callers too (the default; --no-children turns it off)" },
	{ 'g', "call-graph", OPTION_CUSTOM, FIELD(call_graph), "SHAPE",
	  "graph|fractal|flat|folded|none, THRESHOLD, LIMIT, caller|callee, function|address|srcline, percent|period|count",
	  .implied = "", .parse = call_graph_options_parse },
	{ 'G', "inverted", OPTION_FLAG, FIELD(inverted), NULL,
	  "start call graphs at the outermost caller" },
	{ 'n', "show-nr-samples", OPTION_FLAG, FIELD(show_samples), NULL,
	  "add a column with the number of samples" },
	{ 0, "show-total-period", OPTION_FLAG, FIELD(show_period), NULL,
	  "add a column with the sum of periods" },
	{ 0, "show-cpu-utilization", OPTION_FLAG, FIELD(show_cpu_modes), NULL,
	  "add columns for the kernel's and user code's shares" },
	{ 0, "showcpuutilization", OPTION_FLAG, FIELD(show_cpu_modes), NULL, "the same" },
	{ 0, "group", OPTION_TOGGLE, FIELD(group), NULL,
	  "show events side by side (the default for recorded groups)" },
	{ 'H', "hierarchy", OPTION_FLAG, FIELD(hierarchy), NULL,
	  "nest each sort key under the one before" },
	{ 0, "percent-limit", OPTION_DOUBLE, FIELD(percent_limit), "PERCENT",
	  "leave out entries and calls below this share" },
	{ 0, "percentage", OPTION_CHOICE, FIELD(percentage), "absolute|relative",
	  "shares of all samples (the default), or of those that the filters leave" },
	{ 0, "symbol-filter", OPTION_TEXT, FIELD(symbol_filter), "TEXT",
	  "only functions whose names contain this" },
	{ 'p', "parent", OPTION_TEXT, FIELD(parent), "REGEX",
	  "add a column with the caller that matches" },
	{ 'x', "exclude-other", OPTION_FLAG, FIELD(exclude_other), NULL,
	  "only samples with such a caller" },
	{ 0, "time-quantum", OPTION_CUSTOM, FIELD(time_quantum), "TIME",
	  "the length of the time key's slices (default: 100ms)", .parse = parse_time_quantum },
	{ 0, "full-source-path", OPTION_FLAG, FIELD(call_graph.full_paths), NULL,
	  "show source files with their directories" },
	{ 't', "field-separator", OPTION_TEXT, FIELD(separator), "TEXT",
	  "put this between columns, and a dot in its place within them" },
	{ 'w', "column-widths", OPTION_TEXT, FIELD(widths), "N,N,...",
	  "the columns' widths; 0 fits the contents" },
	{ 0 }
};
