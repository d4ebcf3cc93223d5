/*
 * The part of reading that needs no machine, and so can be done for many batches at once: adding up
 * samples that are alike. The session then looks at only the first of each kind.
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
	uint64_t period;
	int32_t pid, tid;
	uint32_t first;	  /* by its place in the batch */
	uint32_t repeats; /* how many followed it */
};

/* Samples with no other record among them. */
struct sample_run {
	uint32_t first, end;
	uint32_t first_sum, end_sum; /* which are in the order of their first samples */
	uint64_t period, latest_time;
};

/* A zeroed one is empty. Samples that lie in no run must be taken one by one. */
struct reduction {
	VECTOR(struct sample_run) runs;
	VECTOR(struct alike_sum) sums;
};

/* Whether any of the samples could be added up. */
bool reduction_is_possible(const struct events *events);

/* Replaces the contents. It only reads the batch and the events. */
void reduction_fill(struct reduction *reduction, const struct batch *batch,
		    const struct events *events, enum sample_likeness likeness);
void reduction_deinit(struct reduction *reduction);
