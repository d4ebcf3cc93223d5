/*
 * Stacks as a call tree sees them. Many stacks differ only in addresses within the same functions:
 * they are one path, and everything after this works once for each path.
 */
#pragma once

#include "util/callchain/stacks.h"
#include "util/callchain/tree-options.h"

/* Calls that neither a tree nor the owner of the paths tells apart. */
struct call_step {
	uint32_t label;	  /* steps with one label are one node of a tree */
	uint32_t group;	  /* see struct call_grouping */
	struct call call; /* the first of them */
};

/* Equal paths are one pointer. */
struct call_path {
	uint32_t index; /* from 0, in order of creation */
	uint32_t length;
	const struct call_step *steps[]; /* in the options' order */
};

#define CALL_GROUP_HIDDEN UINT32_MAX

/*
 * Lets the owner keep calls apart that have one label, or leave them out of every path. It is asked
 * once for each call.
 */
struct call_grouping {
	uint32_t (*group_of)(void *context, const struct call *call);
	void *context;
};

struct call_paths;

/* `grouping` may be NULL. The arguments are copied. */
struct call_paths *call_paths_create(const struct call_graph_options *options, bool inlines,
				     const struct call_grouping *grouping);
void call_paths_destroy(struct call_paths *paths);
DEFINE_CLEANUP(struct call_paths, call_paths_destroy)

/* The stack's calls; none if it has no chain. A stack that was seen before costs one look-up. */
const struct call_path *call_paths_of(struct call_paths *paths, const struct stack *stack);

/* How many steps of a path a frame makes. */
size_t call_paths_steps_of_frame(struct call_paths *paths, const struct frame *frame);
