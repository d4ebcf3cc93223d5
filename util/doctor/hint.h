/* The line by which other commands point to 'perfscope doctor'. */
#pragma once

#include "util/hist/profile.h"

/* Adds a note if more than 5% of a finished profile's samples are lost, cut short or unnamed. */
void doctor_hint(const struct profile *profile);
