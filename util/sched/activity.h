/* In which functions a task ran during a span, from its timer samples. */
#pragma once

#include "util/sched/timeline.h"

#define MOST_ACTIVE_FUNCTIONS 3

/* A sample counts for its innermost named function outside the kernel. */
struct active_function {
	const struct symbol *symbol;
	const struct stack *stack; /* of its first sample */
	size_t samples;
	size_t samples_within, last_sample; /* with its callees' */
};

struct active_functions {
	size_t samples, count;
	struct active_function functions[MOST_ACTIVE_FUNCTIONS]; /* most samples first */
	/* If the first has few: its nearest caller within which most fell. */
	struct active_function caller;
};

/* It reads at most `most` samples, evenly spaced. */
struct active_functions activity_find(const struct task_history *history, uint64_t from,
				      uint64_t to, size_t most);
