#pragma once

#include "util/annotate/options.h"

/* For annotate_options, which annotate and report's browser share: -M, --prefix and the like. */
extern const struct option_spec annotate_option_table[];

MUST_CHECK struct error *annotate_options_check(const struct annotate_options *options);
