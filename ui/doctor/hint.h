/* The line by which other commands point to 'perfscope doctor'. */
#pragma once

#include "util/doctor/checkup.h"
#include "util/profile/profile.h"

/* Adds a note that names a finished profile's worst problem, if that affects over 5% of it. */
void doctor_hint(const struct profile *profile);

/* The same for a finished checkup, and only about stacks that are cut short. */
void doctor_hint_at_cut_stacks(const struct checkup *checkup);
