/* --help, and the version's number. */
#pragma once

#include "util/base/command.h"

#define PERFSCOPE_VERSION "0.1.0"

/* `name` is the whole of it: "perfscope sched timehist". */
MUST_CHECK struct error *help_show(const struct command *command, const char *name);
