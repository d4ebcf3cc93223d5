/* Reads the counts that perf stat record, or ours, wrote. */
#pragma once

#include "util/data/recording.h"
#include "util/stat/count-format.h"

/* A zeroed one is empty. Both parts are complete by the first round. */
struct recorded_counts {
	struct counts counts;
	struct count_settings settings;
};

/*
 * Visits each round, and ends with a final one. Damage ends the reading, since a sum that lacks a
 * counter looks like any other.
 */
MUST_CHECK struct error *recorded_counts_read(struct recorded_counts *recorded,
					      struct recording *recording, round_visitor *visit,
					      void *context);
