/* The callers through which a function's change came. These are shares of samples, not tests. */
#pragma once

#include "util/compare/subjects.h"

#define MOST_CHAINS 3
#define LONGEST_CHAIN 6

struct caller_chain {
	const struct function *callers[LONGEST_CHAIN]; /* the nearest first */
	size_t depth;
	double change; /* of the function's weight under the nearest caller */
};

struct caller_chains {
	struct caller_chain chains[MOST_CHAINS]; /* the largest part of the change first */
	size_t count;
};

/* A chain goes on for as long as one caller carries most of its change. */
struct caller_chains callers_of_change(const struct subject *subject);
