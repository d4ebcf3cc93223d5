/* The few calls of a stack that a reader would point at. */
#pragma once

#include "util/callchain/stacks.h"

enum gist_focus {
	GIST_PROGRAM,	/* the program's calls; the kernel's only if it has no named ones */
	GIST_BOTH,	/* the kernel's innermost calls too */
	GIST_INTERRUPT, /* the handler, and nothing of what it interrupted */
};

struct gist_name {
	const char *text, *mark;
};

/* Names, innermost first. "..." stands for calls that are left out in between. */
struct gist {
	VECTOR(struct gist_name) names;
};

/* Gives no names for a stack that is NULL or has no symbols. The caller frees the vector. */
struct gist gist_of_stack(const struct stack *stack, bool inlines, enum gist_focus focus);
