/* A command line cut down to the words that tell it from its like. */
#pragma once

#include "util/base/strbuf.h"

/* Adds at most `columns`, with "..." where words are left out. */
void command_line_add_short(struct strbuf *out, const char *command, int columns);
