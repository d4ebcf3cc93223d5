/* The line by which other commands point to 'perfscope doctor'. */
#pragma once

#include "util/hist/profile.h"

/* Adds a note that names a finished profile's worst problem, if that affects over 5% of it. */
void doctor_hint(const struct profile *profile);
