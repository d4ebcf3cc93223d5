#include "ui/cli/help.h"

#include "ui/text/output.h"

static void add_subcommands(const struct command *parent, const char *name, struct strbuf *text)
{
	strbuf_add_text(text, "\nCommands:\n");
	for (const struct command *const *command = parent->subcommands; *command; command++)
		strbuf_addf(text, "  %-14s%s\n", (*command)->name, (*command)->summary);
	strbuf_addf(text, "\n'%s COMMAND --help' lists a command's options.\n", name);
}

struct error *help_show(const struct command *command, const char *name)
{
	struct output output;

	output_init_stdout(&output, true);
	if (!command->run) {
		strbuf_addf(&output.text, "usage: %s COMMAND [OPTIONS]\n\n%s.\n", name,
			    command->summary);
	} else {
		strbuf_addf(&output.text, "usage: %s [OPTIONS]%s%s\n\n%s.\n\nOptions:\n", name,
			    command->operands ? " " : "",
			    command->operands ? command->operands : "", command->summary);
		options_add_help(command->options, &output.text);
	}
	if (command->subcommands)
		add_subcommands(command, name, &output.text);
	return output_finish(&output);
}
