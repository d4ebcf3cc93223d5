/* A command, as a row of the command table. */
#pragma once

#include "util/base/options.h"

struct command {
	const char *name;
	const char *summary;  /* one line, without a full stop */
	const char *operands; /* for the usage line, as "[COMMAND...]"; NULL if it takes none */
	bool runs_program;    /* its first operand ends its options */

	const struct option_spec *options;
	const void *defaults; /* the struct that the options fill in */
	size_t size;

	/* `operands` ends with NULL. */
	struct error *(*run)(const void *options, char *const *operands);

	/*
	 * In place of the four above. Options may come before the subcommand's name, or after. A
	 * command that has `run` as well lists them only for its help, and finds them itself.
	 */
	const struct command *const *subcommands; /* ends with NULL */
};
