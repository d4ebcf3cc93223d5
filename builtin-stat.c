#include "builtin.h"
#include "ui/cli/help.h"
#include "ui/stat/stat.h"
#include "util/base/text.h"

static struct error *run_record(const void *values, char *const *command)
{
	const struct stat_options *options = values;

	return stat_count(options, options->recording ?: "perf.data", command);
}

static struct error *run_report(const void *options, char *const *operands)
{
	if (operands[0])
		return error_new(ERR_USAGE,
				 "unexpected argument '%s'; see 'perfscope stat report --help'",
				 operands[0]);
	return stat_report(options);
}

static const struct command record = {
	"record",
	"Count, and also write the counts to perf.data",
	"[COMMAND...]",
	.runs_program = true,
	.options = stat_record_option_table,
	.run = run_record,
};

static const struct command report = {
	"report",
	"Show the counts in a recording",
	.options = stat_report_option_table,
	.run = run_report,
};

/* The subcommand's options add to those before its name, where -o means something else. */
static struct error *run_subcommand(const struct command *command, struct stat_options options,
				    char *const *words)
{
	AUTO_VECTOR VECTOR(char *) arguments = { 0 };
	AUTO_FREE char *name = xasprintf("perfscope stat %s", command->name);
	const struct option_list given = options.choice.events;
	struct parsed_arguments parsed = { 0 };

	options.choice.events = (struct option_list){ 0 };
	vector_for_each(value, &given.values)
		vector_push(&options.choice.events.values, *value);
	for (; *words; words++)
		vector_push(&arguments, *words);

	struct error *error = options_parse(command->options, &options, (int)arguments.count,
					    arguments.items, command->runs_program, &parsed);

	if (!error)
		error = parsed.help ? help_show(command, name)
				    : command->run(&options, parsed.operands.items);
	options_release(stat_option_table, &options);
	vector_deinit(&parsed.operands);
	return error;
}

/* As in perf, three letters are enough. */
static bool command_is_called(const struct command *command, const char *word)
{
	return strlen(word) >= 3 && text_starts_with(command->name, word);
}

static struct error *run_stat(const void *values, char *const *operands)
{
	const struct stat_options *options = values;

	for (const struct command *const *command = stat_command.subcommands; *command; command++) {
		if (operands[0] && command_is_called(*command, operands[0]))
			return run_subcommand(*command, *options, operands);
	}
	return stat_count(options, NULL, operands);
}

const struct command stat_command = {
	"stat",
	"Count events of a command, running processes or the whole machine",
	"[COMMAND...]",
	.runs_program = true,
	.options = stat_option_table,
	.defaults = &stat_defaults,
	.size = sizeof(stat_defaults),
	.run = run_stat,
	.subcommands = (const struct command *const[]){ &record, &report, NULL },
};
