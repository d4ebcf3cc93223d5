/*
 * A recording reduced to its distinct samples. Reading only adds each sample to a row; names,
 * histograms and call trees are then worked out once for each row, as often as a view likes.
 */
#pragma once

#include "util/base/item-set.h"
#include "util/callchain/tree.h"
#include "util/hist/point.h"
#include "util/profile/filter.h"
#include "util/profile/payload.h"
#include "util/profile/thread-counts.h"

enum profile_unit {
	PROFILE_SAMPLES,
	PROFILE_MEMORY,		/* samples, weighted by their latency */
	PROFILE_BRANCHES,	/* each entry of a branch stack */
	PROFILE_BLOCKS,		/* each run between two branches, weighted by its cycles */
	PROFILE_BRANCH_HISTORY, /* samples, whose stacks start with their branches */
};

/* What tells rows apart beyond event, thread, comm and stack. Zeroed, it is nothing. */
struct profile_options {
	enum profile_unit unit;
	unsigned facts; /* enum fact */
	uint64_t time_quantum;
	bool whole_payloads, thread_counts;
	VECTOR(const struct trace_field *) fields; /* the parts of payloads to keep otherwise */
	bool sources; /* debug info will be read, even if the stacks have no inlines */
};

struct profile_row {
	const struct event *event;
	const struct thread *thread;
	const struct comm *comm;
	const struct stack *stack;
	const struct sample_facts *facts; /* NULL without any; equal facts are one pointer */
	uint64_t period, samples;
};

struct profile {
	struct session *session;
	struct stacks *stacks;
	const struct filter *filter;
	const struct profile_options *options;

	VECTOR(struct profile_row *) rows; /* by first sample */
	struct item_set by_stack;
	struct table by_sample; /* rows, by stacks_hash() */
	struct table facts, histories;

	struct payloads payloads;
	VECTOR(const struct frame *) frames; /* of the branch history being added */
	uint64_t broken_blocks;
	struct thread_counts thread_counts;
	struct arena arena;
};

/* The arguments outlive the profile. `options` may be NULL. */
void profile_init(struct profile *profile, struct session *session, struct stacks *stacks,
		  const struct filter *filter, const struct profile_options *options);
void profile_deinit(struct profile *profile);
#define AUTO_PROFILE CLEANUP(profile_deinit)

static inline bool profile_uses_branches(const struct profile *profile)
{
	return profile->options->unit != PROFILE_SAMPLES &&
	       profile->options->unit != PROFILE_MEMORY;
}

/* Runs the session, adds the samples that --cpu and --time allow, and calls profile_finish(). */
MUST_CHECK struct error *profile_read(struct profile *profile);

/*
 * Adds a weight that is no sample's period, such as time spent blocked. It applies no filter, and
 * takes from `at` the CPU and time, if a key needs them. The row's `facts` are ignored.
 */
void profile_add(struct profile *profile, const struct profile_row *row,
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
	const struct stack *soon = profile->rows.items[MIN(index + 4, last)]->stack;

	prefetch(profile->rows.items[MIN(index + 12, last)]->stack);
	prefetch(soon->leaf);
	for (size_t i = 0; i < MIN(soon->depth, 8); i++)
		prefetch(soon->frames[i]);
	return profile->rows.items[index];
}

/*
 * Rows that fail the filter's tests of task and code are kept, since they count in a report's
 * total. This makes those tests, on the sampled address.
 */
bool profile_allows(const struct profile *profile, const struct profile_row *row);

/* With PROFILE_BRANCH_HISTORY: the counts for each frame of the row's stack. */
const struct branch_counts *profile_branch_counts(const struct profile *profile,
						  const struct profile_row *row);
