/* What the recording commands share: their options, and the way from those to a closing line. */
#pragma once

#include "util/base/command.h"
#include "util/base/notes.h"
#include "util/events/request.h"
#include "util/events/target.h"
#include "util/record/options.h"

struct record_command_options {
	struct record_options record;
	bool quiet, dry_run, stamps_output;
	unsigned verbose;
};

extern const struct option_spec record_option_table[];
extern const struct record_command_options record_defaults;
extern const char record_version[]; /* as a recording names its recorder */

/* For the rows of -m and -r in other tables. */
MUST_CHECK struct error *parse_ring_size(void *size, const char *text);
MUST_CHECK struct error *parse_priority(void *priority, const char *text);

/* For an option whose field is a uint64_t of bytes: "100M". */
MUST_CHECK struct error *parse_file_size(void *size, const char *text);

/* What a command records besides the events of -e. */
struct record_preset {
	/* May change the options. */
	struct error *(*select)(const void *context, struct requests *requests,
				struct record_options *options, struct notes *notes);
	const void *context;
	/* Optional: what to record instead if the kernel refuses the events. */
	const struct record_preset *fallback;
};

/* For an option whose field is an unsigned. */
MUST_CHECK struct error *parse_file_count(void *count, const char *text);

/* Fills in the events and the target for a recorder. `preset` may be NULL. */
MUST_CHECK struct error *record_plan(struct record_options *options,
				     const struct record_preset *preset, bool has_command,
				     struct requests *requests, struct target *target,
				     struct notes *notes);

/* `preset` may be NULL. Passes on the command's exit status as an ERR_EXIT. */
MUST_CHECK struct error *record_command_run(const struct record_command_options *options,
					    const struct record_preset *preset,
					    char *const *command);

/* The same, but as in perf, record's own options may lead `words`, after a "--". */
MUST_CHECK struct error *record_command_parse_and_run(struct record_command_options options,
						      const struct record_preset *preset,
						      char *const *words);

/* The struct command of `record`, or of another command's `record` subcommand. */
#define RECORD_COMMAND(text, table, default_options, function)                            \
	{                                                                                 \
		.name = "record", .summary = (text), .operands = "[COMMAND...]",          \
		.runs_program = true, .options = (table), .defaults = &(default_options), \
		.size = sizeof(default_options), .run = (function)                        \
	}
