/* Two recordings' stacks, matched by their functions' stable names. */
#pragma once

#include "util/diff/side.h"
#include "util/hist/identity.h"
#include "util/profile/profile.h"

struct stack_pair {
	uint64_t weights[SIDES];
	size_t depth;
	const struct function *steps[]; /* the thread's name, then the calls from the outermost */
};

/* A zeroed one is empty. */
struct stack_diff {
	VECTOR(struct stack_pair *) pairs;
	struct table by_steps;
	struct common_functions common;
	struct function_path path;
	struct arena arena;
};

void stack_diff_deinit(struct stack_diff *diff);

/* Adds a row, with a last step unless that is NULL. Each recording needs common_functions_begin().
 */
void stack_diff_add(struct stack_diff *diff, enum side side, const struct profile *profile,
		    const struct profile_row *row, const char *last, uint64_t weight);

/*
 * Two builds are often run under two names. If each side's busiest thread name is absent from the
 * other, gives the old one's stacks the new name, and says so in a note.
 */
void stack_diff_pair_programs(struct stack_diff *diff, struct notes *notes);
