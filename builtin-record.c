#include "builtin.h"
#include "ui/record/record.h"

static struct error *run_record(const void *options, char *const *command)
{
	return record_command_run(options, NULL, command);
}

const struct command record_command =
	RECORD_COMMAND("Record a command, running processes or the whole machine into perf.data",
		       record_option_table, record_defaults, run_record);
