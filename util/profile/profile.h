/*
 * A recording reduced to its distinct samples. Reading only adds each sample to a row; names,
 * histograms and call trees are then worked out once for each row, as often as a view likes.
 */
#pragma once

#include "util/base/item-set.h"
#include "util/callchain/tree.h"
#include "util/code/typed-access.h"
#include "util/profile/activity.h"
#include "util/profile/branch-runs.h"
#include "util/profile/facts.h"
#include "util/profile/filter.h"
#include "util/profile/metric.h"
#include "util/profile/parallelism.h"
#include "util/profile/payload.h"
#include "util/profile/thread-counts.h"

enum profile_unit {
	PROFILE_SAMPLES,
	PROFILE_MEMORY,		/* samples, weighted by their latency */
	PROFILE_BRANCHES,	/* each entry of a branch stack */
	PROFILE_BLOCKS,		/* each run between two branches, weighted by its cycles */
	PROFILE_BRANCH_HISTORY, /* samples, whose stacks start with their branches */
};

enum profile_times {
	TIMES_NONE,
	TIMES_OF_ENDS,	  /* `first_time` and `last_time` */
	TIMES_OF_MOMENTS, /* and each metric's tracks */
};

struct selection;

/* What tells rows apart beyond metric, thread, comm and stack, and what else is kept. */
struct profile_options {
	enum profile_unit unit;
	unsigned facts; /* enum fact */
	uint64_t time_quantum;
	bool whole_payloads, thread_counts;
	VECTOR(const struct trace_field *) fields; /* the parts of payloads to keep otherwise */
	enum frame_detail detail; /* that will be wanted, even if the stacks have no inlines */
	bool branch_runs;	  /* for annotating, whatever the unit */
	enum profile_times times;
	bool are_durations; /* a moment starts a stretch of time as long as its weight */
	/* NULL also keeps the rows that the filter fails, for a report's total. */
	const struct selection *only;
};

struct profile_row {
	struct metric *metric;
	const struct thread *thread;
	const struct comm *comm;
	const struct stack *stack;
	const struct sample_facts *facts; /* NULL without any; equal facts are one pointer */
	enum activity activity;

	uint32_t index;
	uint64_t period, samples;
};

/*
 * The row's period, divided among the threads that ran at once. It is scaled up, so that small
 * periods lose nothing, and means something only beside others of its metric.
 */
static inline uint64_t profile_row_latency(const struct profile_row *row)
{
	if (!row->facts || !row->facts->parallelism || !row->period)
		return 0;
	return row->period * (UINT64_MAX / row->metric->weight) / row->facts->parallelism;
}

/* What becomes of an event's samples. */
struct event_use {
	struct metric *metric;	/* NULL leaves them out */
	uint64_t sample_weight; /* in place of the period, if not 0 */
};

struct profile {
	struct session *session;
	struct stacks *stacks;
	const struct filter *filter;
	const struct profile_options *options;

	VECTOR(struct metric *) metrics;
	struct event_use *uses;		   /* by event index */
	VECTOR(struct profile_row *) rows; /* by first sample */
	uint64_t first_time, last_time;

	struct profile_row unselected; /* stands for all rows that `options->only` leaves out */
	struct table by_hash;
	struct strbuf digest;
	struct table facts, histories;

	struct payloads payloads;
	struct typed_accesses accesses;
	VECTOR(const struct frame *) frames; /* of the branch history being added */
	uint64_t broken_blocks;
	struct branch_runs branch_runs;
	struct thread_counts thread_counts;
	struct parallelism parallelism;
	struct arena arena;
};

/* The arguments outlive the profile. `filter` and `options` may be NULL. */
void profile_init(struct profile *profile, struct session *session, struct stacks *stacks,
		  const struct filter *filter, const struct profile_options *options);
void profile_deinit(struct profile *profile);
#define AUTO_PROFILE CLEANUP(profile_deinit)

static inline bool profile_uses_branches(const struct profile *profile)
{
	return profile->options->unit != PROFILE_SAMPLES &&
	       profile->options->unit != PROFILE_MEMORY;
}

/* Whether its stacks have inlined functions, which profile_finish() then looks up. */
bool profile_shows_inlines(const struct profile *profile);

/* Adds a copy. event-metrics.h has the usual ways to give a profile its metrics. */
struct metric *profile_add_metric(struct profile *profile, const struct metric *metric);

/* Runs the session, adds the samples that --cpu and --time allow, and calls profile_finish(). */
MUST_CHECK struct error *profile_read(struct profile *profile);

/* The same with a tool of the caller's, which passes samples on to profile_tool()'s. */
MUST_CHECK struct error *profile_read_through(struct profile *profile, const struct tool *tool);

/* The tool that profile_read() runs, for those who step the session themselves. */
struct tool profile_tool(struct profile *profile);

/* A tool's `samples` callback, for those who run the session themselves. */
MUST_CHECK struct error *profile_add_samples(void *profile, const struct thread_sample *samples,
					     size_t count);

/*
 * Adds a weight that is no sample's period, such as time spent blocked. It does not apply --cpu or
 * --time, and takes from `at` the CPU and time. The row's `facts` are ignored.
 */
MUST_CHECK struct error *profile_add(struct profile *profile, const struct profile_row *row,
				     const struct sample_id *at);

/* Looks up the names of all frames, on every core. Call it once the rows are in. */
MUST_CHECK struct error *profile_finish(struct profile *profile);

/* Without rows it adds a note; for basic blocks it fails, since no cycles were recorded. */
MUST_CHECK struct error *profile_check_not_empty(const struct profile *profile);

/* For a pass over all rows: gives one, and starts fetching the frames of those to come. */
static inline const struct profile_row *profile_row_in_turn(const struct profile *profile,
							    size_t index)
{
	const size_t last = profile->rows.count - 1;

	prefetch(profile->rows.items[MIN(index + 12, last)]->stack);
	stack_prefetch_frames(profile->rows.items[MIN(index + 4, last)]->stack);
	return profile->rows.items[index];
}

/* With PROFILE_BRANCH_HISTORY: the counts for each frame of the row's stack. */
const struct branch_counts *profile_branch_counts(const struct profile *profile,
						  const struct profile_row *row);
