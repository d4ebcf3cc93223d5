/* Many runs of two programs, reduced to what a comparison needs. The recordings can then close. */
#pragma once

#include "util/diff/side.h"
#include "util/hist/identity.h"
#include "util/profile/profile.h"

enum total {
	TOTAL_WALL,
	TOTAL_CPU,
	TOTAL_SAMPLED,
	TOTAL_MEMORY,
	TOTAL_INSTRUCTIONS,
	TOTAL_CYCLES,
	TOTAL_BRANCH_MISSES,
	TOTAL_FAULTS,
	TOTAL_SWITCHES,
	TOTAL_COUNT,
};

/* In nanoseconds, bytes or events. */
struct run_totals {
	uint64_t values[TOTAL_COUNT];
	unsigned known; /* a bit for each */
};

static inline void run_totals_set(struct run_totals *totals, enum total total, uint64_t value)
{
	totals->values[total] = value;
	totals->known |= 1U << total;
}

struct sampled_run {
	enum side side;
	struct run_totals totals;
	uint64_t first_time, last_time;
	const char *hostname; /* "" if unknown */
};

/* Calls from the innermost on, as far as a comparison follows them. */
struct sampled_calls {
	uint64_t weights[SIDES];
	uint32_t depth;
	const struct function *calls[];
};

struct site_weight {
	uint64_t run, weight, samples;
};

/* Where samples fell: a real function, and the functions inlined there. */
struct sample_site {
	const struct sampled_calls *calls; /* the real function is last */
	const char *binary;
	bool is_unnamed, has_debug_info;
	VECTOR(struct site_weight) runs;	     /* those with samples */
	VECTOR(const struct sampled_calls *) traces; /* each starts with `calls` */
};

/* A zeroed one is empty. */
struct sampled_runs {
	VECTOR(struct sampled_run) list;
	size_t counts[SIDES];
	struct metric_identity metric;
	VECTOR(struct sample_site *) sites;
	struct common_functions common;
	struct table sites_by_calls, traces_by_calls;
	struct arena arena;
};

void runs_deinit(struct sampled_runs *runs);

/*
 * Reads a profile that has no metrics yet, as one more run. It takes the named event, or else the
 * first. `totals` are those measured outside the recording.
 */
MUST_CHECK struct error *runs_read(struct sampled_runs *runs, struct profile *profile,
				   enum side side, const char *event, struct run_totals totals);

/* Whether the runs' times show that the sides took turns on one machine. */
bool runs_are_interleaved(const struct sampled_runs *runs);
