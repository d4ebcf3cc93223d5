/* The contended lines, judged and ranked by cost. */
#pragma once

#include "util/c2c/verdict.h"

struct finding {
	struct c2c_line *line; /* its rows are filled, even if the tables leave it out */
	struct line_parts parts;
	struct verdict verdict;
};

/* Why a recording without findings does not show that there is no contention. */
enum doubt {
	DOUBT_NONE,
	DOUBT_FEW_SAMPLES,
	DOUBT_NO_LOADS,
	DOUBT_NO_HITMS,
	DOUBT_MANY_LEFT_OUT,
	DOUBT_SELDOM_AT_ONCE,
};

struct findings {
	const struct c2c *c2c;
	VECTOR(struct finding) list; /* those with a verdict come first */
	size_t with_verdict;
	size_t minor_lines; /* contended too little to be judged without --show-all */
	enum doubt doubt;
	struct arena arena;
};

/* The findings need findings_deinit() even after a failure. */
MUST_CHECK struct error *findings_init(struct findings *findings, struct c2c *c2c);
void findings_deinit(struct findings *findings);
