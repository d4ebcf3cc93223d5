/* The options that shape a report. */
#pragma once

#include "util/report/layout.h"

/* For a struct hist_options: --sort, --fields, -g, --children, -n, --hierarchy and the like. */
extern const struct option_spec hist_option_table[];
