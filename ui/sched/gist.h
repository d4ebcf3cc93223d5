/* Tasks by name, and stacks shortened to the few calls that a reader would point at. */
#pragma once

#include "ui/text/prose.h"
#include "util/sched/activity.h"

enum gist_focus {
	GIST_PROGRAM,	/* the program's calls; the kernel's only if it has no named ones */
	GIST_RUNNING,	/* the same, led by the innermost function outside the kernel */
	GIST_BOTH,	/* the kernel's innermost calls too */
	GIST_INTERRUPT, /* the handler, and nothing of what it interrupted */
};

/*
 * Adds `lead` and the calls, innermost first, with "..." for those left out. Adds nothing for a
 * stack that is NULL or has no symbols.
 */
void gist_add(struct prose *prose, const char *lead, const struct stack *stack, bool inlines,
	      enum gist_focus focus);

/* A paragraph on the functions in which a task ran, if it has samples. */
void explain_activity(struct prose *prose, const struct active_functions *activity, bool inlines,
		      int indent);

/* "name[tid]". It lasts as long as the prose. */
const char *task_label(struct prose *prose, const struct sched_task *task, const char *name);
