/* Problems, and what a profile leaves out, in words. */
#pragma once

#include "util/doctor/problems.h"

void problem_describe(struct strbuf *out, const struct checkup *checkup,
		      const struct problem *problem);

/* The share of the samples that the problem affects; 0 if it is about the whole recording. */
double problem_percent(const struct checkup *checkup, const struct problem *problem);

/* Goes on from "25% of the samples ", for a problem that has such a share. */
void problem_add_predicate(struct strbuf *out, const struct problem *problem);

/* What a profile does not show, whether or not that makes a problem. */
enum omission {
	OMISSION_KERNEL,
	OMISSION_USER_SPACE,
	OMISSION_INTERPRETED,
	OMISSION_SKIPPED_CALLERS,
	OMISSION_SIGNAL_CALLERS,
	OMISSION_COUNT,
};

/* Returns its key, or NULL if the profile does not leave that out. */
const char *omission_describe(struct strbuf *out, const struct checkup *checkup,
			      enum omission omission);
