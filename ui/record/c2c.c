/* c2c record */
#include "ui/record/record.h"
#include "ui/text/output.h"
#include "util/base/text.h"
#include "util/events/memory-events.h"

struct c2c_record_options {
	struct memory_options memory;
	struct record_command_options recording;
};

#define FIELD(member) offsetof(struct c2c_record_options, member)
static const struct option_spec option_table[] = {
	{ 'e', "event", OPTION_LIST, FIELD(memory.kinds), "KINDS",
	  "record only these memory events; 'list' shows them" },
	{ 'l', "ldlat", OPTION_UNSIGNED, FIELD(memory.load_latency), "CYCLES",
	  "sample loads that take at least this long (default: 30)" },
	{ 'u', "all-user", OPTION_FLAG, FIELD(recording.record.sampling.all_user), NULL,
	  "sample user space only" },
	{ 'k', "all-kernel", OPTION_FLAG, FIELD(recording.record.sampling.all_kernel), NULL,
	  "sample the kernel only" },
	{ 0, "software", OPTION_FLAG, FIELD(memory.software), NULL,
	  "record timer samples with registers, even where there are memory events" },
	OPTIONS_OF(record_option_table, FIELD(recording)),
	{ 0 }
};

static bool wants_list(const struct memory_options *options)
{
	vector_for_each(kind, &options->kinds.values) {
		if (text_equal(*kind, "list"))
			return true;
	}
	return false;
}

static struct error *show_list(const struct memory_options *options)
{
	struct output output;

	output_init_stdout(&output, false);
	memory_events_list(options, &output.text);
	return output_finish(&output);
}

static struct error *select_memory(const void *memory, struct requests *requests,
				   struct record_options *options, struct notes *notes)
{
	return memory_events_select(memory, requests, &options->sampling, notes);
}

/* As in perf, record's own options may follow a "--". */
static struct error *run_with_more_options(struct record_command_options options,
					   const struct record_preset *preset, char *const *words)
{
	AUTO_VECTOR VECTOR(char *) arguments = { 0 };
	struct parsed_arguments parsed = { 0 };
	char name[] = "record";

	vector_push(&arguments, name);
	for (; *words; words++)
		vector_push(&arguments, *words);

	struct error *error = options_parse(record_option_table, &options, (int)arguments.count,
					    arguments.items, true, &parsed);

	if (!error && parsed.help)
		error = error_new(ERR_USAGE, "see 'perfscope record --help'");
	if (!error)
		error = record_command_run(&options, preset, parsed.operands.items);
	options_release(record_option_table, &options);
	vector_deinit(&parsed.operands);
	return error;
}

static struct error *run_c2c_record(const void *values, char *const *words)
{
	const struct c2c_record_options *options = values;
	const struct memory_options timer_options = { .software = true };
	const struct record_preset timer = { select_memory, &timer_options };
	const bool may_use_timer = memory_events_are_default(&options->memory) &&
				   !options->recording.record.sampling.all_kernel;
	const struct record_preset preset = { select_memory, &options->memory,
					      may_use_timer ? &timer : NULL };

	if (wants_list(&options->memory))
		return show_list(&options->memory);
	if (words[0] && words[0][0] == '-')
		return run_with_more_options(options->recording, &preset, words);
	return record_command_run(&options->recording, &preset, words);
}

static const struct c2c_record_options defaults = { .memory.load_latency = DEFAULT_LOAD_LATENCY };

const struct command c2c_record_command = {
	.name = "record",
	.summary = "Record memory accesses, to find contended cache lines",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = option_table,
	.defaults = &defaults,
	.size = sizeof(defaults),
	.run = run_c2c_record,
};
