/* sched record */
#include "ui/record/record.h"
#include "util/events/presets.h"

static struct error *select_scheduler(const void *context, struct requests *requests,
				      struct record_options *options, struct notes *notes)
{
	(void)context, (void)notes;
	/* Waits are caused by other tasks, so a command alone does not narrow the recording. */
	options->target.all_cpus |=
		!options->target.pids && !options->target.tids && !options->target.user;
	return preset_scheduler(requests);
}

static struct error *run_sched_record(const void *options, char *const *command)
{
	return record_command_run(options, &(const struct record_preset){ select_scheduler },
				  command);
}

static const struct record_command_options defaults;

const struct command sched_record_command = {
	.name = "record",
	.summary = "Record what the scheduler does on every CPU",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = record_option_table,
	.defaults = &defaults,
	.size = sizeof(defaults),
	.run = run_sched_record,
};
