/* From a checkup's figures to what is wrong, and what to do about it. */
#pragma once

#include "util/doctor/checkup.h"
#include "util/doctor/reason.h"

struct problem {
	const char *kind; /* for programs: "lost_samples" */
	uint64_t samples; /* that it affects, where that is known */
	struct strbuf text, remedy;
};

/* Those of the recording as a whole come first, then the rest by the samples that they affect. */
struct problems {
	VECTOR(struct problem) list;
};

void problems_find(struct problems *problems, const struct checkup *checkup);
void problems_deinit(struct problems *problems);

struct label stack_health_label(enum stack_health health);

const char *binary_health_name(const struct binary_health *binary);

/* For `--call-graph dwarf,SIZE`; 0 if no copy ran out. */
uint64_t checkup_suggested_copy_size(const struct checkup *checkup);
