/* Whether a contended line's threads want the same data. The manual gives the rules. */
#pragma once

#include "util/c2c/parts.h"

#define FEWEST_FOR_ESTIMATE 20 /* timer samples */

enum verdict_kind {
	VERDICT_UNKNOWN,
	VERDICT_FALSE = 1 << 0,
	VERDICT_TRUE = 1 << 1,
	VERDICT_BOTH = VERDICT_FALSE | VERDICT_TRUE,
};

enum missing_evidence {
	MISSING_SAMPLES,
	MISSING_SECOND_THREAD,
	MISSING_WRITES,
	MISSING_WRITTEN_SAMPLES, /* no part that is written has enough */
	MISSING_SAME_TIME,	 /* the threads may have taken short turns */
	MISSING_DENSITY,	 /* an array has too few samples for its size */
	MISSING_ORDER,		 /* an array is swept, perhaps in blocks that change hands */
};

struct verdict {
	enum verdict_kind kind;
	bool is_likely;		       /* one wider access could explain the false sharing away */
	enum missing_evidence missing; /* if it is unknown */

	/* The strongest evidence of false sharing: one thread writes a part that another avoids. */
	const struct line_part *avoided, *avoiders_part;
	const struct user *writer, *avoider;
	bool avoider_writes; /* to the part that it does use */

	/* Of true sharing: the busiest such part, and how many threads write it. */
	const struct line_part *shared;
	size_t shared_writers;
};

/* Also marks the parts that give evidence. */
struct verdict verdict_of(struct line_parts *line, bool is_estimate);
