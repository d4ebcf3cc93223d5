/* What the recording commands share: their options, and the way from those to a closing line. */
#pragma once

#include "util/base/command.h"
#include "util/base/notes.h"
#include "util/events/request.h"

struct record_command_options {
	struct record_options record;
	bool quiet, dry_run;
	unsigned verbose;
};

extern const struct option_spec record_option_table[];

/* What a command records besides the events of -e. */
struct record_preset {
	/* May change the options. */
	struct error *(*select)(const void *context, struct requests *requests,
				struct record_options *options, struct notes *notes);
	const void *context;
	/* Optional: timer samples, for when the kernel refuses the events. */
	const struct record_preset *stand_in;
};

/* `preset` may be NULL. Passes on the command's exit status as an ERR_EXIT. */
MUST_CHECK struct error *record_command_run(const struct record_command_options *options,
					    const struct record_preset *preset,
					    char *const *command);

/* Subcommands of sched and c2c. */
extern const struct command sched_record_command, c2c_record_command;
