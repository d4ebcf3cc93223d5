/* What a report counts, from what was asked for and what was recorded. */
#pragma once

#include "util/base/options.h"
#include "util/profile/profile.h"

struct unit_options {
	enum toggle branch_stack;
	bool branch_history, total_cycles, mem_mode;
};

/* Branches are the default if recorded. Fails if the recording cannot give the unit. */
MUST_CHECK struct error *profile_unit_choose(const struct unit_options *options,
					     const struct recording *recording,
					     enum profile_unit *unit);

/* Whether the rows of such a profile have chains. */
bool profile_unit_has_stacks(enum profile_unit unit, const struct recording *recording);
