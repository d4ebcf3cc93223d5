/* The two ways of stat: counting now, and showing what was recorded. */
#pragma once

#include "ui/stat/options.h"

/* Also writes the counts to `recording`, unless that is NULL. Ends with the command's status. */
MUST_CHECK struct error *stat_count(const struct stat_options *options, const char *recording,
				    char *const *command);
MUST_CHECK struct error *stat_report(const struct stat_options *options);
