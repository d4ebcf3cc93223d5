#include "ui/annotate/options.h"

#define FIELD(member) offsetof(struct annotate_options, member)
const struct option_spec annotate_option_table[] = {
	{ 0, "percent-type", OPTION_CHOICE, FIELD(percent_type),
	  "local-period|global-period|local-hits|global-hits",
	  "annotate with shares of the function or of the recording, by period or by samples" },
	{ 'M', "disassembler-style", OPTION_CHOICE, FIELD(syntax), "att|intel",
	  "the syntax of x86 instructions (default: att)" },
	{ 0, "no-source", OPTION_FLAG, FIELD(no_source), NULL,
	  "leave the source text out from among the instructions" },
	{ 0, "asm-raw", OPTION_FLAG, FIELD(shows_bytes), NULL, "show each instruction's bytes" },
	{ 0, "code-with-type", OPTION_FLAG, FIELD(shows_types), NULL,
	  "name the data type and member that each instruction touches" },
	{ 0, "prefix", OPTION_TEXT, FIELD(moved.prefix), "DIR",
	  "look for source files under this directory" },
	{ 0, "prefix-strip", OPTION_UNSIGNED, FIELD(moved.strip), "N",
	  "with --prefix, first drop N folders from each source path" },
	{ 0 }
};

struct error *annotate_options_check(const struct annotate_options *options)
{
	if (options->moved.strip && !options->moved.prefix)
		return error_new(ERR_USAGE, "--prefix-strip needs --prefix");
	return NULL;
}
