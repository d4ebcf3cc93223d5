/* What the subcommands of sched that read a recording share. */
#pragma once

#include "builtin.h"
#include "ui/cli/filter-options.h"
#include "ui/cli/reading.h"

/* What every subcommand has. It comes first in their options. */
struct sched_options {
	struct reading_options reading;
	struct filter_options filter;
	bool json, dump;
	struct error *(*work)(struct reading *reading, const struct filter *filter,
			      const void *options);
};

/* For struct sched_options. The last includes the other two. */
extern const struct option_spec sched_common_table[], sched_thread_table[], sched_selection_table[];

/* Opens the recording, and calls the options' `work`. */
struct error *sched_run(const void *context, char *const *operands);

/* Whether the recording has stacks. If not, it says so. */
bool sched_check_stacks(struct reading *reading);

/* Defines sched_NAME_command from NAME_table, and NAME_defaults that name its work. */
#define SCHED_ANALYSIS(NAME, text)                      \
	const struct command sched_##NAME##_command = { \
		.name = #NAME,                          \
		.summary = (text),                      \
		.options = NAME##_table,                \
		.defaults = &NAME##_defaults,           \
		.size = sizeof(NAME##_defaults),        \
		.run = sched_run,                       \
	}

extern const struct command sched_timehist_command, sched_latency_command, sched_map_command,
	sched_why_command, sched_offcpu_command, sched_path_command;
