/*
 * Stacks as a call tree sees them. Many stacks differ only in addresses within the same functions:
 * they are one path, and everything after this works once for each path.
 */
#pragma once

#include "util/base/groups.h"
#include "util/callchain/call-index.h"
#include "util/callchain/tree-options.h"

/* Calls that neither a tree nor the owner of the paths tells apart. */
struct call_step {
	uint32_t label;	  /* steps with one label are one node of a tree */
	uint32_t group;	  /* see struct path_request */
	struct call call; /* the first of them */
};

struct call_path {
	const struct call_step **steps; /* in the options' order */
	uint32_t length;
};

#define CALL_GROUP_HIDDEN UINT32_MAX

struct path_request {
	const struct call_graph_options *options;
	const struct stack *const *stacks; /* any may be NULL */
	size_t count;
	const struct call_index *calls; /* of those stacks' chains, at least */
	/* By call, or NULL: keeps calls apart that have one label, or leaves them out of every
	 * path. */
	const uint32_t *groups;
	unsigned jobs;
};

struct call_paths {
	struct call_path *list; /* by group of `of_stack` */
	struct groups of_stack; /* by place in the request */
	struct groups of_call;	/* the steps */
};

/* The paths and their steps are in the arena, and outlast call_paths_deinit(). */
void call_paths_find(struct call_paths *paths, const struct path_request *request,
		     struct arena *arena);
void call_paths_deinit(struct call_paths *paths);

/* How many steps of a path a frame makes. */
size_t call_paths_steps_of_frame(const struct call_paths *paths, const struct call_index *calls,
				 const struct frame *frame);
