/* From a checkup's figures to what is wrong. */
#pragma once

#include "util/doctor/checkup.h"

#define MOST_CULPRITS 3

/* A profile is not healthy once more of its samples are cut short or unnamed. */
#define TOLERATED_PERCENT 5.0

enum problem_kind {
	PROBLEM_DAMAGED,
	PROBLEM_COUNTS_ONLY,
	PROBLEM_TOO_FEW_SAMPLES,
	PROBLEM_LOST_SAMPLES,
	PROBLEM_UNKNOWN_EVENTS,
	PROBLEM_SKIPPED_DATA,
	PROBLEM_THROTTLED,
	PROBLEM_USER_SPACE_ONLY,
	PROBLEM_CUT_STACKS,
	PROBLEM_UNNAMED_FRAMES,
	PROBLEM_INTERPRETER,
	PROBLEM_SKIPPED_CALLERS,
};

struct culprit {
	const struct binary_health *binary;
	uint64_t samples;
};

struct problem {
	enum problem_kind kind;
	uint64_t samples; /* that it affects, where that is known */
	union {
		enum stack_health health;
		enum unnamed_reason reason;
		enum origin interpreter;
	};
	struct culprit culprits[MOST_CULPRITS]; /* the worst first */
	size_t culprit_count, further_culprits;
};

/* Those of the recording as a whole come first, then the rest by the samples that they affect. */
struct problems {
	VECTOR(struct problem) list;
};

/* The checkup outlives the problems. */
void problems_find(struct problems *problems, const struct checkup *checkup);
void problems_deinit(struct problems *problems);

/* Whether so many samples are more than a program's start and end explain. */
bool checkup_finds_notable(const struct checkup *checkup, uint64_t samples);
