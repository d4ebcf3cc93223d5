/* What a flame graph shows: one profile, or how two differ. */
#pragma once

#include "ui/export/samples.h"
#include "util/callchain/flame-graph.h"
#include "util/diff/stack-diff.h"

struct box_change {
	uint64_t weights[SIDES];
};

struct flames {
	struct flame_graph graph;
	bool is_inverted; /* stacks start at the sampled function, and hang from the top */
	struct strbuf title, subtitle;
	const char *unit; /* of the weights; NULL for nanoseconds */
	/* By box index; empty for one profile. Each stack is as wide as its heavier side. */
	VECTOR(struct box_change) changes;
};

void flames_deinit(struct flames *flames);

/* Both fill flames that are zeroed, but for `is_inverted`. */
void flames_of_profile(struct flames *flames, const struct export_samples *samples);
void flames_of_changes(struct flames *flames, const struct stack_diff *diff,
		       const char *const names[SIDES], const struct metric_identity *metric,
		       bool by_count);

/* "40.1 ms" or "1200 cycles". */
void flames_add_weight(struct strbuf *out, const struct flames *flames, uint64_t weight);

/* "40.1 ms before, 50.2 ms after, +25.2%". */
void flames_add_change(struct strbuf *out, const struct flames *flames,
		       const struct box_change *change);
