/* Paragraphs about tasks, wrapped so that no name or figure is split. */
#pragma once

#include "util/sched/gist.h"
#include "util/sched/task.h"

struct prose {
	struct strbuf *out;
	int columns;
	struct strbuf paragraph;
};

void prose_deinit(struct prose *prose);

void prose_add(struct prose *prose, const char *format, ...) PRINTF_LIKE(2);
void prose_add_duration(struct prose *prose, uint64_t ns);
void prose_add_task(struct prose *prose, const struct sched_task *task, const char *name);

/* Adds `lead` and the gist of a stack, or nothing if it has none. */
void prose_add_stack(struct prose *prose, const char *lead, const struct stack *stack, bool inlines,
		     enum gist_focus focus);

/* Writes the paragraph out. Lines after its first are indented further. */
void prose_end(struct prose *prose, int indent);
