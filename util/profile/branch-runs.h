/* From branch stacks: the straight runs of code between taken branches, kept beside the rows. */
#pragma once

#include "util/base/item-set.h"
#include "util/callchain/frame.h"
#include "util/machine/thread.h"
#include "util/profile/metric.h"

struct branch_run {
	const struct metric *metric;
	const struct thread *thread;
	const struct comm *comm;
	const struct frame *start;  /* NULL if the branch before is unknown */
	const struct frame *branch; /* the taken one that ends it */

	uint64_t count;
	uint64_t judged, mispredicted; /* some hardware does not say how it predicted */
	uint64_t timed, cycles;
};

struct branch_runs {
	VECTOR(struct branch_run *) list;
	struct item_set by_branch;
};
