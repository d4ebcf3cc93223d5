/* What an entry's memory accesses add up to: their latencies, and their weight by kind. */
#pragma once

#include "util/profile/facts.h"

enum breakdown {
	BREAKDOWN_OPERATION,
	BREAKDOWN_CACHE,
	BREAKDOWN_MEMORY,
	BREAKDOWN_SNOOP,
	BREAKDOWN_TLB,
	BREAKDOWN_COUNT,
};

#define MOST_BREAKDOWN_PARTS 7

struct memory_sums {
	uint64_t latencies[3]; /* of the access, of the instruction, and of its retirement */
	uint64_t parts[BREAKDOWN_COUNT][MOST_BREAKDOWN_PARTS];
};

/* perf's label, such as "L1-buf". NULL past the last part, which is "Other". */
const char *breakdown_label(enum breakdown breakdown, unsigned part);

void memory_sums_add(struct memory_sums *sums, const struct sample_facts *facts, uint64_t period,
		     uint64_t samples);
