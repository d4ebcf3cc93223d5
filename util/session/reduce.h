/*
 * The part of reading that needs no machine, and so can be done for many batches at once: adding up
 * samples that are alike. Only the first of each kind is then looked at.
 */
#pragma once

#include "util/base/vector.h"
#include "util/data/event.h"

struct batch;

/* What must be equal in samples that are alike, beside their event, task, mode and address. */
enum sample_likeness {
	ALIKE_NEVER,
	ALIKE_BY_CHAIN,
	ALIKE_BY_ADDRESS, /* nothing more */
};

struct alike_sum {
	uint64_t period, last_time;
	int32_t pid, tid;
	uint32_t event; /* its index */
	uint16_t first; /* by its place in the batch */
	uint16_t samples;
};

/* A zeroed one is empty. */
struct reduction {
	VECTOR(struct alike_sum) sums; /* in the order of their first samples */
	uint64_t period, latest_time;
	size_t samples, rounds; /* a batch has no other records */
};

static inline bool record_may_change_machine(uint32_t type)
{
	return type != PERF_RECORD_SAMPLE && type != RECORD_FINISHED_ROUND;
}

/*
 * Replaces the contents, for a batch without such records. False if some sample must be taken in
 * its turn all the same. It only reads the batch and the events.
 */
bool reduction_fill(struct reduction *reduction, const struct batch *batch,
		    const struct events *events, enum sample_likeness likeness);
void reduction_deinit(struct reduction *reduction);
