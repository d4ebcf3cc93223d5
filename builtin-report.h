/* The parts of `report` that `mem report` builds on. */
#pragma once

#include "ui/cli/reading.h"
#include "ui/inspect/overview.h"
#include "ui/report/thread-counts.h"
#include "util/annotate/options.h"
#include "util/profile/event-switch.h"
#include "util/profile/unit.h"
#include "util/report/layout.h"

struct report_options {
	enum count_style count_style;
	struct reading_options reading;
	struct stack_options stacks;
	struct filter_options filter;
	struct event_switch_options switches;
	struct hist_options hist;
	struct unit_options unit;
	struct overview_options overview;
	struct annotate_options annotate;
	bool stdio, tui, json;
	enum colour_choice colour;
};

extern const struct option_spec report_option_table[];

/* Checks the options against each other, and takes in the operands. */
MUST_CHECK struct error *report_settle_options(struct report_options *options,
					       char *const *operands);

/* For reading_run(); the context is the options. */
MUST_CHECK struct error *report_analyse(struct reading *reading, const void *context);
