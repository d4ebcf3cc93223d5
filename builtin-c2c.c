#include "builtin.h"

#include "ui/c2c/findings.h"
#include "ui/c2c/totals.h"
#include "ui/c2c/views.h"
#include "ui/cli/always-on.h"
#include "ui/cli/filter-options.h"
#include "ui/cli/reading.h"
#include "ui/record/memory.h"
#include "ui/tui/c2c-view.h"
#include "util/c2c/rows.h"

#define FIELD(member) offsetof(struct memory_record_options, member)
static const struct option_spec c2c_record_table[] = {
	{ 'l', "ldlat", OPTION_UNSIGNED, FIELD(memory.load_latency), "CYCLES",
	  "sample loads that take at least this long (default: 30)" },
	{ 'u', "all-user", OPTION_FLAG, FIELD(recording.record.sampling.all_user), NULL,
	  "sample user space only" },
	{ 'k', "all-kernel", OPTION_FLAG, FIELD(recording.record.sampling.all_kernel), NULL,
	  "sample the kernel only" },
	OPTIONS_OF(memory_record_option_table, 0),
	{ 0 }
};
#undef FIELD

static const struct memory_record_options c2c_record_defaults = {
	.memory = { .load_latency = DEFAULT_LOAD_LATENCY, .physical_addresses = true },
};

static const struct command c2c_record_command =
	RECORD_COMMAND("Record memory accesses, to find contended cache lines", c2c_record_table,
		       c2c_record_defaults, memory_record_run);

struct c2c_report_options {
	struct reading_options reading;
	struct c2c_options analysis;
	struct c2c_table_options tables;
	bool stdio, stats, findings, json;
};

#define FIELD(member) offsetof(struct c2c_report_options, member)
static const struct option_spec c2c_report_table[] = {
	{ 0, "findings", OPTION_FLAG, FIELD(findings), NULL,
	  "show only the findings, and all of them" },
	{ 0, "stats", OPTION_FLAG, FIELD(stats), NULL, "show only the totals" },
	{ 0, "stdio", OPTION_FLAG, FIELD(stdio), NULL, "print text, even on a terminal" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "print everything as JSON" },
	{ 'd', "display", OPTION_CHOICE, FIELD(analysis.display), "tot|lcl|rmt|peer",
	  "the loads that rank the tables' lines (default: tot; peer on arm64)" },
	{ 'c', "coalesce", OPTION_CUSTOM, FIELD(analysis.coalesce), "KEYS",
	  "tell a line's rows apart by pid, tid, iaddr or dso (default: iaddr)",
	  .parse = c2c_coalesce_parse },
	{ 'N', "node-info", OPTION_COUNT, FIELD(tables.node_detail), NULL,
	  "show each node's share of a row; twice, its CPUs" },
	{ 'g', "call-graph", OPTION_CUSTOM, FIELD(analysis.call_graph), "SPEC",
	  "the shape of call graphs, as in report; none hides them", .implied = "graph",
	  .parse = call_graph_options_parse },
	{ 0, "show-all", OPTION_FLAG, FIELD(analysis.show_all), NULL,
	  "show every line that was sampled" },
	{ 0, "double-cl", OPTION_FLAG, FIELD(analysis.double_line), NULL,
	  "take adjacent lines in pairs, as some prefetchers do" },
	{ 0, "full-symbols", OPTION_FLAG, FIELD(tables.full_symbols), NULL,
	  "do not cut long symbols short" },
	{ 0, "no-source", OPTION_FLAG, FIELD(analysis.no_source), NULL, "leave out source lines" },
	OPTIONS_OF(filter_option_table, FIELD(analysis.filter)),
	OPTIONS_OF(stack_option_table, FIELD(analysis.stacks)),
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTION_OBJDUMP_HINT,
	{ 'M', "disassembler-style", OPTION_CUSTOM, 0, "STYLE",
	  "hint, ignored: no instructions are shown", .parse = parse_always_on },
	{ 0 }
};

static struct error *show_findings(struct reading *reading,
				   const struct c2c_report_options *options, struct c2c *c2c,
				   struct browser *browser)
{
	CLEANUP(findings_deinit) struct findings findings = { 0 };
	CLEANUP(c2c_tables_deinit) struct c2c_tables tables = { 0 };

	TRY(findings_init(&findings, c2c));
	if (options->json) {
		c2c_write_json(&reading->output, &findings);
	} else if (options->findings) {
		c2c_add_findings(&reading->output.text, &findings, SIZE_MAX);
	} else {
		c2c_tables_init(&tables, c2c, &options->tables);
		if (browser)
			browse_c2c(browser, &findings, &tables);
		else
			c2c_show_text(&reading->output, &findings, &tables);
	}
	return NULL;
}

static struct error *report(struct reading *reading, const void *context)
{
	const struct c2c_report_options *options = context;
	const bool is_text = options->stdio || options->stats || options->findings || options->json;
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;
	CLEANUP(c2c_deinit) struct c2c c2c = { 0 };

	if (!is_text && browser_is_available())
		TRY(browser_open(reading, &browser));
	TRY(c2c_read(&c2c, reading->session, &options->analysis));
	if (!options->stats)
		return show_findings(reading, options, &c2c, browser);
	c2c_add_totals(&reading->output.text, &c2c);
	return NULL;
}

static struct error *run_report(const void *values, char *const *operands UNUSED)
{
	const struct c2c_report_options *options = values;

	if (options->stats && (options->findings || options->json))
		return error_new(ERR_USAGE, "--stats cannot be combined with --findings or --json");
	return reading_run(&options->reading, report, options);
}

static const struct command c2c_report_command = {
	.name = "report",
	.summary = "Find the cache lines that threads contend for, and say why",
	.options = c2c_report_table,
	.defaults =
		&(const struct c2c_report_options){
			.reading.session.itrace.events = BIT(ITRACE_MEMORY),
			.analysis = { .display = DISPLAY_UNSET,
				      .coalesce = COALESCE_IADDR,
				      .stacks = STACK_OPTIONS_DEFAULT },
		},
	.size = sizeof(struct c2c_report_options),
	.run = run_report,
};

const struct command c2c_command = {
	.name = "c2c",
	.summary = "Find false and true sharing of cache lines",
	.subcommands =
		(const struct command *const[]){ &c2c_record_command, &c2c_report_command, NULL },
};
