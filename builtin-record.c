#include "builtin.h"
#include "ui/record/record.h"

static struct error *run_record(const void *options, char *const *command)
{
	return record_command_run(options, NULL, command);
}

static const struct record_command_options record_defaults;

const struct command record_command = {
	.name = "record",
	.summary = "Record a command, running processes or the whole machine into perf.data",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = record_option_table,
	.defaults = &record_defaults,
	.size = sizeof(record_defaults),
	.run = run_record,
};
