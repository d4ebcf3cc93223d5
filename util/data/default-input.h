/* Which recording a command reads when it is not given one. */
#pragma once

#include "util/base/notes.h"

/*
 * Gives "-" if standard input starts with a recording, and otherwise "perf.data". It takes no byte
 * from standard input, which may belong to a script's own loop.
 */
MUST_CHECK struct error *default_input_choose(struct notes *notes, const char **path);
