/* perfscope sched: when tasks ran, how long they waited, and why. */
#include "builtin-sched.h"
#include "ui/cli/privacy.h"
#include "ui/inspect/dump.h"
#include "ui/record/record.h"
#include "util/events/event-syntax.h"
#include "util/events/presets.h"

#define FIELD(member) offsetof(struct sched_options, member)
const struct option_spec sched_common_table[] = {
	{ 0, "time", OPTION_TEXT, FIELD(filter.time), "START,STOP",
	  "only this span, in seconds; either end may be left out" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "write JSON" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	{ 'D', "dump-raw-trace", OPTION_FLAG, FIELD(dump), NULL, "dump every record instead" },
	{ 0 }
};

const struct option_spec sched_thread_table[] = {
	{ 't', "tid", OPTION_TEXT, FIELD(filter.tids), "TIDS", "only these threads" },
	{ 0, "comms", OPTION_TEXT, FIELD(filter.comms), "NAMES",
	  "only threads with these names or globs" },
	{ 0, "workload", OPTION_FLAG, FIELD(filter.workload), NULL,
	  "only the recorded command or processes, and their descendants" },
	{ 0 }
};

const struct option_spec sched_selection_table[] = {
	{ 'p', "pid", OPTION_TEXT, FIELD(filter.pids), "PIDS", "only these processes" },
	OPTIONS_OF(sched_thread_table, 0),
	{ 'C', "cpu", OPTION_TEXT, FIELD(filter.cpus), "CPUS", "only these CPUs, such as 0-3,8" },
	OPTIONS_OF(sched_common_table, 0),
	{ 0 }
};
#undef FIELD

static struct error *work_with_filter(struct reading *reading, const void *context)
{
	const struct sched_options *options = context;
	AUTO_FILTER struct filter filter = { 0 };

	TRY(filter_init(&filter, &options->filter, reading->session));
	TRY(options->work(reading, &filter, options));
	if (!reading->output.failure)
		filter_note_idle_names(&filter, reading->notes);
	return NULL;
}

static struct error *dump_records(struct reading *reading, const void *context UNUSED)
{
	const struct tool tool = dump_tool(reading);

	privacy_protect_raw_view(reading);
	return session_run(reading->session, &tool);
}

struct error *sched_run(const void *context, char *const *operands UNUSED)
{
	const struct sched_options *options = context;

	if (options->dump && options->json)
		return error_new(ERR_USAGE, "-D does not go with --json");
	return reading_run(&options->reading, options->dump ? dump_records : work_with_filter,
			   options);
}

bool sched_check_stacks(struct reading *reading)
{
	if (recording_has_stacks(reading->recording))
		return true;
	notes_add(reading->notes, NOTE_WARNING,
		  "samples do not have callchains; record with -g to see where tasks wait");
	return false;
}

static struct error *select_scheduler(const void *context UNUSED, struct requests *requests,
				      struct record_options *options, struct notes *notes UNUSED)
{
	/* Waits are caused by other tasks, so neither a command nor -p narrows the recording. */
	options->target.whole_machine = true;
	/* They mend the switches that the tracepoint misses. */
	options->sampling.switches |= !options->target.cpus;
	TRY(preset_scheduler(requests));
	if (!events_were_chosen(&options->events) && !options->off_cpu)
		return preset_scheduler_timer(requests, &options->sampling);
	return NULL;
}

static struct error *run_record(const void *options, char *const *command)
{
	return record_command_run(options, &(const struct record_preset){ select_scheduler },
				  command);
}

static const struct command sched_record_command =
	RECORD_COMMAND("Record what the scheduler does on every CPU", record_option_table,
		       record_defaults, run_record);

static const struct command *const subcommands[] = {
	&sched_timehist_command, &sched_latency_command,
	&sched_map_command,	 &sched_why_command,
	&sched_offcpu_command,	 &sched_path_command,
	&sched_record_command,	 &sched_watch_command,
	&script_command,	 NULL,
};

const struct command sched_command = {
	.name = "sched",
	.summary = "Show when tasks ran, how long they waited, and why",
	.subcommands = subcommands,
};
