#include "builtin-report.h"
#include "builtin.h"
#include "ui/cli/privacy.h"
#include "ui/mem/dump.h"
#include "ui/record/memory.h"
#include "util/base/text.h"
#include "util/data/data-src.h"

#define ACCESS_KEYS                                                                 \
	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked," \
	"local_ins_lat,local_p_stage_cyc"
#define STORE_KEYS "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"
#define TYPE_KEYS "mem,snoop,tlb,type"
#define ESTIMATE_KEYS "typeoff,sym"

static struct error *parse_operations(void *field, const char *text)
{
	AUTO_STRBUF struct strbuf item = { 0 };
	unsigned operations = 0;

	for (const char *rest = text; text_next_item(&rest, ',', &item);) {
		const bool is_load = text_equal(strbuf_text(&item), "load");

		if (!is_load && !text_equal(strbuf_text(&item), "store"))
			return error_new(ERR_USAGE, "'%s' is neither load nor store",
					 strbuf_text(&item));
		operations |= is_load ? OPERATION_LOAD : OPERATION_STORE;
	}
	if (!operations)
		return error_new(ERR_USAGE, "give load, store or both");
	*(unsigned *)field = operations == (OPERATION_LOAD | OPERATION_STORE) ? 0 : operations;
	return NULL;
}

#define FIELD(member) offsetof(struct memory_record_options, member)
static const struct option_spec mem_record_table[] = {
	{ 't', "type", OPTION_CUSTOM, FIELD(memory.operations), "load|store",
	  "record only loads, or only stores", .parse = parse_operations },
	{ 0, "ldlat", OPTION_UNSIGNED, FIELD(memory.load_latency), "CYCLES",
	  "sample loads that take at least this long (default: 30)" },
	{ 'p', "phys-data", OPTION_FLAG, FIELD(recording.record.sampling.physical_address), NULL,
	  "record physical addresses" },
	{ 'U', "all-user", OPTION_FLAG, FIELD(recording.record.sampling.all_user), NULL,
	  "sample user space only" },
	{ 'K', "all-kernel", OPTION_FLAG, FIELD(recording.record.sampling.all_kernel), NULL,
	  "sample the kernel only" },
	OPTIONS_OF(memory_record_option_table, 0),
	{ 0 }
};
#undef FIELD

static const struct memory_record_options mem_record_defaults = {
	.memory.load_latency = DEFAULT_LOAD_LATENCY,
};

static const struct command mem_record_command =
	RECORD_COMMAND("Record loads and stores, with their latency and where the data came from",
		       mem_record_table, mem_record_defaults, memory_record_run);

struct mem_report_options {
	struct report_options report;
	bool by_type, dump, physical_addresses, page_sizes;
};

#define FIELD(member) offsetof(struct mem_report_options, member)
static const struct option_spec mem_report_table[] = {
	{ 't', "type", OPTION_CUSTOM, FIELD(report.hist.operations), "load|store",
	  "only loads, or only stores", .parse = parse_operations },
	{ 'T', "type-profile", OPTION_FLAG, FIELD(by_type), NULL,
	  "group by data type instead of by code and address" },
	{ 'p', "phys-data", OPTION_FLAG, FIELD(physical_addresses), NULL,
	  "add the physical address" },
	{ 0, "data-page-size", OPTION_FLAG, FIELD(page_sizes), NULL,
	  "add the size of the data's page" },
	{ 'D', "dump-raw-samples", OPTION_FLAG, FIELD(dump), NULL, "print a line for each access" },
	{ 'x', "field-separator", OPTION_TEXT, FIELD(report.hist.separator), "TEXT",
	  "put this between columns" },
	OPTIONS_OF(report_option_table, FIELD(report)),
	{ 0 }
};

/* A timer's samples may have the fields too, but they are empty. */
static bool has_memory_events(const struct recording *recording)
{
	vector_for_each(event, &recording->events.list) {
		if (event_samples(*event, PERF_SAMPLE_DATA_SRC) && !event_is_clock(*event) &&
		    !event_is_dummy(*event))
			return true;
	}
	return false;
}

static struct error *dump_accesses(struct reading *reading,
				   const struct mem_report_options *options)
{
	const struct hist_options *hist = &options->report.hist;
	AUTO_FILTER struct filter filter = { 0 };
	CLEANUP(access_dump_deinit)
	struct access_dump dump = {
		&reading->output,   &reading->session->machine, &filter,
		hist->separator,    hist->operations,		options->physical_addresses,
		options->page_sizes
	};

	if (!has_memory_events(reading->recording))
		return error_new(ERR_UNSUPPORTED,
				 "%s has no memory events, so it has no accesses for -D to list",
				 reading->recording->name);
	TRY(filter_init(&filter, &options->report.filter, reading->session));
	privacy_protect_raw_view(reading);

	const struct tool tool = access_dump_tool(&dump);

	return session_run(reading->session, &tool);
}

static const char *default_keys(const struct mem_report_options *options, bool is_measured)
{
	if (!is_measured)
		return options->by_type ? "type" : ESTIMATE_KEYS;
	if (options->by_type)
		return TYPE_KEYS;
	return options->report.hist.operations == OPERATION_STORE ? STORE_KEYS : ACCESS_KEYS;
}

static struct error *analyse(struct reading *reading, const void *context)
{
	const struct mem_report_options *options = context;
	const bool is_measured = has_memory_events(reading->recording);
	struct report_options report = options->report;

	if (options->dump)
		return dump_accesses(reading, options);

	AUTO_FREE char *keys = xasprintf("%s%s%s", default_keys(options, is_measured),
					 options->physical_addresses ? ",phys_daddr" : "",
					 options->page_sizes ? ",data_page_size" : "");

	if (!is_measured)
		notes_add(
			reading->notes, NOTE_WARNING,
			"%s has no memory events, so latencies and cache levels are unknown; types and members are estimated from the sampled instructions",
			reading->recording->name);
	report.unit.mem_mode |= is_measured;
	report.unit.branch_stack = report.unit.branch_stack ?: TOGGLE_OFF;
	/* A caller does not touch what its callees touch. */
	report.hist.children = report.hist.children ?: TOGGLE_OFF;
	report.hist.default_sort = keys;
	report.hist.has_breakdowns = report.hist.show_samples = true;
	return report_analyse(reading, &report);
}

static struct error *run_report(const void *values, char *const *operands)
{
	struct mem_report_options options = *(const struct mem_report_options *)values;
	const struct hist_options *hist = &options.report.hist;

	TRY(report_settle_options(&options.report, operands));
	if (options.dump && (options.report.json || options.report.tui || options.by_type ||
			     hist->sort || hist->fields || hist->symbol_filter))
		return error_new(
			ERR_USAGE,
			"-D has fixed columns, and goes with none of --json, --tui, -T, --sort, --fields and --symbol-filter");
	/* Its lines name no event, so each access should come once. */
	if (options.dump && options.report.reading.session.itrace.events == ITRACE_ALL)
		options.report.reading.session.itrace.events = BIT(ITRACE_MEMORY);
	return reading_run(&options.report.reading, analyse, &options);
}

static const struct command mem_report_command = {
	.name = "report",
	.summary = "Show which accesses and data types the time went to",
	.operands = "[PART-OF-A-SYMBOL]",
	.options = mem_report_table,
	.defaults = &(const struct mem_report_options){ .report.stacks = STACK_OPTIONS_DEFAULT,
							.report.reading.session.itrace.events =
								ITRACE_ALL },
	.size = sizeof(struct mem_report_options),
	.run = run_report,
};

const struct command mem_command = {
	.name = "mem",
	.summary = "Find the memory accesses and the data that the time goes to",
	.subcommands =
		(const struct command *const[]){ &mem_record_command, &mem_report_command, NULL },
};
