/* A stack shortened to the few calls that a reader would point at. */
#pragma once

#include "ui/text/prose.h"
#include "util/callchain/stacks.h"

enum gist_focus {
	GIST_PROGRAM,	/* the program's calls; the kernel's only if it has no named ones */
	GIST_BOTH,	/* the kernel's innermost calls too */
	GIST_INTERRUPT, /* the handler, and nothing of what it interrupted */
};

/*
 * Adds `lead` and the calls, innermost first, with "..." for those left out. Adds nothing for a
 * stack that is NULL or has no symbols.
 */
void gist_add(struct prose *prose, const char *lead, const struct stack *stack, bool inlines,
	      enum gist_focus focus);
