#include "builtin.h"
#include "ui/cli/always-on.h"
#include "ui/cli/filter-options.h"
#include "ui/script/script.h"

struct script_command_options {
	struct reading_options reading;
	struct script_options script;
	bool checks_order;
};

#define FIELD(member) offsetof(struct shown_records, member)
static const struct option_spec shown_record_table[] = {
	{ 0, "show-task-events", OPTION_FLAG, FIELD(task), NULL,
	  "show forks, exits and new names" },
	{ 0, "show-mmap-events", OPTION_FLAG, FIELD(mmap), NULL, "show new mappings" },
	{ 0, "show-switch-events", OPTION_FLAG, FIELD(context_switch), NULL,
	  "show context switches" },
	{ 0, "show-lost-events", OPTION_FLAG, FIELD(lost), NULL, "show where records were lost" },
	{ 0, "show-user-data-events", OPTION_FLAG, FIELD(user_data), NULL,
	  "show the records that bring deferred user stacks" },
	{ 0, "show-namespace-events", OPTION_FLAG, FIELD(namespaces), NULL,
	  "show tasks' namespaces" },
	{ 0, "show-cgroup-events", OPTION_FLAG, FIELD(cgroup), NULL, "show new cgroups" },
	{ 0, "show-bpf-events", OPTION_FLAG, FIELD(bpf), NULL,
	  "show BPF programs coming and going" },
	{ 0, "show-text-poke-events", OPTION_FLAG, FIELD(text_poke), NULL,
	  "show changes to the kernel's code" },
	{ 0, "show-round-events", OPTION_FLAG, FIELD(round), NULL,
	  "show where the recorder finished a pass over its buffers" },
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct script_command_options, script.member)
static const struct option_spec script_option_table[] = {
	OPTIONS_OF(reading_option_table, offsetof(struct script_command_options, reading)),
	{ 'F', "fields", OPTION_CUSTOM, FIELD(fields), "[TYPE:]FIELDS",
	  "the fields to show, such as comm,tid,ip,sym, or changes such as +pid,-period",
	  .parse = field_choice_parse },
	{ 'G', "hide-call-graph", OPTION_FLAG, FIELD(hide_stacks), NULL, "leave out the stacks" },
	OPTIONS_OF(stack_option_table, FIELD(stacks)),
	{ 0, "stop-bt", OPTION_TEXT, FIELD(stop_symbols), "NAMES",
	  "end stacks at these functions" },
	{ 0, "no-merge-callchains", OPTION_FLAG, FIELD(keep_user_data_apart), NULL,
	  "show samples as recorded, without their deferred user stacks" },
	{ 0, "full-source-path", OPTION_FLAG, FIELD(full_source_path), NULL,
	  "show source files with their directories" },
	{ 0, "show-kernel-path", OPTION_FLAG, FIELD(kernel_paths), NULL,
	  "show every kernel module by its path" },
	{ 'L', "Latency", OPTION_FLAG, FIELD(narrow), NULL,
	  "show names and CPUs in ftrace's narrow columns" },
	{ 0, "ns", OPTION_FLAG, FIELD(nanoseconds), NULL, "show times to the nanosecond" },
	{ 0, "reltime", OPTION_FLAG, FIELD(relative_time), NULL,
	  "show times from the first line's" },
	{ 0, "deltatime", OPTION_FLAG, FIELD(delta_time), NULL,
	  "show times from the previous line's" },
	OPTIONS_OF(filter_option_table, FIELD(filter)),
	{ 0, "addr-range", OPTION_UNSIGNED, FIELD(address_range), "BYTES",
	  "how far an address in -S, such as 0x4007a0, reaches (default: 1)" },
	OPTIONS_OF(event_switch_option_table, FIELD(switches)),
	OPTIONS_OF(shown_record_table, FIELD(shown)),
	OPTIONS_OF(header_option_table, FIELD(header)),
	{ 'D', "dump-raw-trace", OPTION_FLAG, FIELD(dump), NULL, "dump every record as well" },
	{ 0, "dump-unsorted-raw-trace", OPTION_FLAG,
	  offsetof(struct script_command_options, reading.session.keeps_file_order), NULL,
	  "the same, in the file's order" },
	{ 0, "debug-mode", OPTION_FLAG, offsetof(struct script_command_options, checks_order), NULL,
	  "only count the records that cannot be put in time order" },
	{ 0, "per-event-dump", OPTION_FLAG, FIELD(file_per_event), NULL,
	  "write each event's samples to RECORDING.EVENT.dump" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "write JSON" },
	OPTION_ALWAYS_ON('a', "all-cpus", "show the samples of all CPUs but for --cpu"),
	OPTION_ALWAYS_ON(0, "demangle-kernel", "demangle the kernel's names too"),
	OPTIONS_OF(itrace_option_table,
		   offsetof(struct script_command_options, reading.session.itrace)),
	OPTION_ADDR2LINE_HINT,
	OPTIONS_LACKING("-g --gen-script -l --list -s --script "
			"--call-ret-trace --call-trace --dlarg --dlfilter "
			"--graph-function --guest-code --guestkallsyms "
			"--guestmodules --guestmount --guestvmlinux --insn-trace "
			"--list-dlfilters --max-blocks --xed"),
	{ 0 }
};

static struct error *show(struct reading *reading, const void *context)
{
	const struct script_options *options = context;
	CLEANUP(script_destroy_cleanup) struct script *script = NULL;

	TRY(script_begin(reading, options, &script));

	const struct tool tool = script_tool(script);
	struct error *error = options->header.only ? NULL : session_run(reading->session, &tool);

	if (!error)
		error = script_commit_files(script);
	script_end(script, !error);
	return error;
}

static struct error *check_order(struct reading *reading, const void *context UNUSED)
{
	TRY(session_run(reading->session, NULL));
	strbuf_addf(&reading->output.text, "Misordered timestamps: %" PRIu64 "\n",
		    reading->session->stats.late_records);
	return NULL;
}

static struct error *run_script(const void *context, char *const *operands UNUSED)
{
	const struct script_command_options *options = context;
	struct script_options script = options->script;

	script.dump |= options->reading.session.keeps_file_order;
	if (script.relative_time && script.delta_time)
		return error_new(ERR_USAGE, "--reltime does not go with --deltatime");
	if (script.dump && script.json)
		return error_new(ERR_USAGE, "-D does not go with --json");
	if (script.file_per_event && (script.dump || script.json))
		return error_new(ERR_USAGE, "--per-event-dump goes with neither -D nor --json");
	if (options->checks_order && (script.dump || script.json || script.file_per_event))
		return error_new(ERR_USAGE,
				 "--debug-mode goes with none of -D, --json and --per-event-dump");
	return reading_run(&options->reading, options->checks_order ? check_order : show, &script);
}

const struct command script_command = {
	.name = "script",
	.summary = "Print every sample, with its stack and its tracepoint fields",
	.options = script_option_table,
	.defaults =
		&(const struct script_command_options){
			.script.stacks = { DEFAULT_MAX_STACK, .inlines = true,
					   .is_transient = true },
			.reading.session.itrace.events = ITRACE_ALL },
	.size = sizeof(struct script_command_options),
	.run = run_script,
};
