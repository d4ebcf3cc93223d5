/* Which of a profile's rows and calls count. Text, JSON, the browser and exports all ask here. */
#pragma once

#include "util/base/options.h"
#include "util/profile/profile.h"

#include <regex.h>

/* A regular expression for functions' names, with its answers so far. */
struct frame_pattern {
	regex_t compiled;
	VECTOR(enum toggle) by_frame;
};

MUST_CHECK struct error *frame_pattern_create(const char *option, const char *text,
					      struct frame_pattern **pattern);
void frame_pattern_destroy(struct frame_pattern *pattern);
DEFINE_CLEANUP(struct frame_pattern, frame_pattern_destroy)

/* What the browser has narrowed a report to. Either may be NULL. */
struct zoom {
	const struct thread *thread;
	const struct dso *dso;
};

/* It applies on top of the profile's filter. Zeroed, it adds nothing. */
struct selection {
	const char *symbol_filter; /* a part of the function's name */
	struct frame_pattern *parent, *ignore_callees;
	struct ranges parallelism;
	bool needs_parent, parent_is_outermost;
	unsigned operations; /* only these enum data_src_operation; 0 for all */
	struct zoom zoom;
};

/* Whether any of its tests, or of the filter's, looks up a symbol. */
bool selection_reads_names(const struct selection *selection, const struct profile *profile);

/* The row's stack, from the outermost function that --ignore-callees matches. */
const struct stack *selection_stack(const struct selection *selection,
				    const struct profile *profile, const struct profile_row *row);

/* The tests of task, parent and branch. `stack` is selection_stack()'s. Also finds the parent. */
bool selection_allows_row(const struct selection *selection, const struct profile *profile,
			  const struct profile_row *row, const struct stack *stack,
			  const struct symbol **parent);

/* The tests of binary and name. A branch has passed them as a row, by either of its ends. */
bool selection_allows_call(const struct selection *selection, const struct profile *profile,
			   const struct call *call);

/* Every test, on the sampled address. Returns selection_stack()'s, or NULL if one fails. */
const struct stack *selection_take(const struct selection *selection, const struct profile *profile,
				   const struct profile_row *row);
