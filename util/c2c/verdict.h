/* Whether a contended line's threads want the same data. The manual gives the rules. */
#pragma once

#include "util/c2c/parts.h"

enum verdict_kind {
	VERDICT_UNKNOWN,
	VERDICT_FALSE = 1 << 0,
	VERDICT_TRUE = 1 << 1,
	VERDICT_BOTH = VERDICT_FALSE | VERDICT_TRUE,
};

struct verdict {
	enum verdict_kind kind;
	bool is_likely;	    /* one wider access could explain the false sharing away */
	const char *reason; /* why it is unknown */

	/* The strongest evidence of false sharing: a thread that avoids a part. */
	const struct line_part *avoided;
	const struct user *avoider;
};

/* Also marks the parts that give evidence. */
struct verdict verdict_of(struct line_parts *line, bool is_estimate);

/* "false sharing", "true sharing", "true and false sharing" or "cannot tell". */
const char *verdict_text(enum verdict_kind kind);
