/*
 * On a machine with several kinds of core, a hardware event is recorded as one part for each kind:
 * cpu_core/cycles/ and cpu_atom/cycles/ together are "cycles".
 */
#pragma once

#include "util/data/recording.h"

struct whole_event {
	const char *name; /* its only part's, or the parts' without their PMU */
	size_t part_count;
	bool counts_cycles;
};

struct whole_events {
	VECTOR(const struct whole_event *) of_part; /* by event index */
};

/* Names and wholes last as long as the recording; `of_part` is the caller's to free. */
struct whole_events whole_events_of(struct recording *recording);
