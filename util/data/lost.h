/* What the kernel could not record. The recorder and every reader count it here. */
#pragma once

#include "util/data/record.h"

/* Damaged counts stop here, so that adding the samples to them cannot wrap. */
#define MOST_LOST ((uint64_t)INT64_MAX)

struct lost_counts {
	uint64_t records;  /* the sum of LOST records: a ring was full */
	uint64_t samples;  /* the sum of LOST_SAMPLES records */
	uint64_t filtered; /* dropped on purpose by a BPF filter, and so not lost */
};

/* Takes in a record of any type. */
static inline void lost_counts_add(struct lost_counts *counts, const struct record *record)
{
	if (record->type != PERF_RECORD_LOST && record->type != PERF_RECORD_LOST_SAMPLES)
		return;

	uint64_t *sum = record->type == PERF_RECORD_LOST ? &counts->records
			: record->lost.is_filtered	 ? &counts->filtered
							 : &counts->samples;

	*sum += MIN(record->lost.count, MOST_LOST - *sum);
}

/* A recorder repeats the rings' losses as lost samples when it ends, unless it is old or killed. */
static inline uint64_t lost_counts_total(const struct lost_counts *counts)
{
	return MAX(counts->records, counts->samples);
}
