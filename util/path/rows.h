/* The critical path as a profile. */
#pragma once

#include "util/path/path.h"

/* The filter for a path's profile: --pid and --tid have chosen the path, and select no rows. */
struct filter path_row_filter(const struct filter *filter);

/* Gives the profile its one metric, and fills and finishes it. */
MUST_CHECK struct error *path_fill_profile(const struct critical_path *path,
					   struct profile *profile);
