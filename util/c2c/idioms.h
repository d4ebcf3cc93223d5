/* What a finding's code and names give away: the program's language, and a well-known kind of data.
 */
#pragma once

#include "util/c2c/findings.h"

enum language {
	LANGUAGE_UNKNOWN,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_RUST,
	LANGUAGE_GO,
	LANGUAGE_JAVA,
	LANGUAGE_COUNT,
};

enum idiom {
	IDIOM_NONE,
	IDIOM_SHARED_PTR,
	IDIOM_ARC,
	IDIOM_CHANNEL,
	IDIOM_OPENMP_SCHEDULE,
	IDIOM_OPENMP_CRITICAL,
	IDIOM_READ_LOCK,
	IDIOM_LOCK,
	IDIOM_VECTOR_ENDS,
	IDIOM_COUNT,
};

struct idioms {
	enum language language;
	enum idiom idiom;
	bool is_openmp; /* the code is in a parallel region */
};

/* Of one of a finding's parts. */
struct idioms idioms_of(const struct c2c *c2c, const struct line_part *part);
