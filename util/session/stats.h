/* What a session counted. */
#pragma once

#include "util/base/vector.h"
#include "util/data/lost.h"

struct event_stats {
	uint64_t samples, period; /* as delivered: a counter that was read gives a sample too */
	struct lost_counts lost;
	uint64_t throttles;
};

struct user_data_stats {
	uint64_t awaiting, joined, unmatched_samples;
	uint64_t records, duplicate_records, unmatched_records;
};

struct session_stats {
	uint64_t records[RECORD_TYPE_COUNT];
	uint64_t total_records;
	struct lost_counts lost;
	uint64_t unknown_id_samples; /* dropped, because they name no event */
	uint64_t late_records;	     /* delivered out of time order */
	uint64_t aux_bytes;	     /* hardware trace that was skipped */
	uint64_t decoded_samples;    /* made from a hardware trace */

	VECTOR(struct event_stats) events; /* by event index */
	struct user_data_stats user_data;
};

static inline uint64_t session_stats_samples(const struct session_stats *stats)
{
	return stats->records[PERF_RECORD_SAMPLE] + stats->decoded_samples;
}
