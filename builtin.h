/* The builtins. The dispatcher parses a command's options, answers --help and prints its error. */
#pragma once

#include "util/base/command.h"

extern const struct command stat_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command top_command;
extern const struct command annotate_command;
extern const struct command mem_command;
extern const struct command script_command;
extern const struct command sched_command;
extern const struct command sched_watch_command;
extern const struct command lock_command;
extern const struct command c2c_command;
extern const struct command doctor_command;
extern const struct command diff_command;
extern const struct command compare_command;
extern const struct command export_command;
extern const struct command archive_command;
extern const struct command inject_command;
extern const struct command list_command;
extern const struct command evlist_command;
extern const struct command buildid_list_command;
extern const struct command buildid_cache_command;
extern const struct command kallsyms_command;
extern const struct command data_command;
extern const struct command version_command;
extern const struct command check_command;
