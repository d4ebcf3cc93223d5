/* What the recording machine's processor says of a memory access, and what it cannot say. */
#pragma once

#include "util/data/recording.h"

/* Whether the samples are AMD IBS's, whose "remote cache, 1 hop" is within the node. */
bool processor_samples_by_ibs(const struct recording *recording);

/* Whether it is known to mark a HITM, although it gives other loads no snoop result. */
bool processor_marks_only_hitms(const struct features *features);
