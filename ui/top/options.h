/* The command line of `top`. */
#pragma once

#include "ui/cli/reading.h"
#include "util/annotate/options.h"
#include "util/top/top.h"

struct top_command_options {
	struct top_options top;
	struct reading_options reading; /* its -q and -v */
	struct annotate_options annotate;
	bool stdio, tui;
	unsigned iterations; /* 0 for no end */
};

extern const struct option_spec top_option_table[];
extern const struct top_command_options top_defaults;

/* Checks the options against each other, and fills in what follows from them. */
MUST_CHECK struct error *top_settle_options(struct top_command_options *options);
