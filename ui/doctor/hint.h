#pragma once

#include "util/profile/profile.h"

/* Warns of a finished profile's worst problem, if that affects over 5% of it. */
void doctor_hint(const struct profile *profile, bool only_cut_stacks);
