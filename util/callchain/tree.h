/*
 * A call tree. It holds weighted paths, and splits a node's paths among its children only when
 * they are asked for, so the parts that nobody looks at cost nothing.
 */
#pragma once

#include "util/callchain/tree-paths.h"

/* Sums over the branches that one step of a branch history stands for. */
struct branch_counts {
	uint64_t targets, predicted, aborts;
	uint64_t sources, cycles;
	uint64_t iterations, iteration_cycles; /* of the loops that were removed */
};

/* The steps of a path from `start` on, and their weight. */
struct call_trace {
	const struct call_path *path;
	uint32_t start;
	uint64_t period, samples;
	const struct branch_counts *branches; /* one for each step; NULL in all traces or none */
};

struct call_node {
	const struct call *call;	  /* NULL in the root */
	uint64_t period, samples;	  /* of the traces that reach it */
	uint64_t own_period, own_samples; /* of those that end in it */
	struct branch_counts *branches;	  /* NULL outside a branch history */

	/* Filled when the node is first expanded. The heaviest come first. */
	struct call_node *children;
	uint32_t child_count;

	bool is_expanded;
	uint32_t depth, first_trace, trace_count;
	uint32_t shared_steps;	/* how many more steps all its traces are known to share */
	uint32_t binary, label; /* these and the next order siblings of equal weight */
	uint64_t start;
};

/* A trace as the tree keeps and sorts it. */
struct trace_cursor {
	uint64_t next_label; /* 0 at the trace's end */
	const struct call_step *const *steps;
	uint32_t length, trace;
	uint64_t period, samples;
};

/* A zeroed tree is empty. */
struct call_tree {
	VECTOR(const struct branch_counts *) branches; /* by trace, from its start on */
	VECTOR(struct trace_cursor) cursors;	       /* each node's are in a row */
	VECTOR(struct trace_cursor) others;	       /* while a node is split */
	struct call_node root;
	struct arena arena;
};

void call_tree_deinit(struct call_tree *tree);
#define AUTO_CALL_TREE CLEANUP(call_tree_deinit)

/* Adding ends when a node is first expanded. Start that with &tree->root. */
void call_tree_add(struct call_tree *tree, const struct call_trace *trace);

/* The child that all of a node's traces go on to, or NULL. Views show such a run as one block. */
struct call_node *call_tree_only_child(struct call_tree *tree, struct call_node *node);

/*
 * Turns a node into that child, or returns false. For a view that passes through once: a run then
 * takes no memory, however long it is.
 */
bool call_tree_descend(struct call_tree *tree, struct call_node *node);

/* Expands a node, and counts its children that reach the threshold. `total` is the event's. */
uint32_t call_tree_shown_children(struct call_tree *tree, struct call_node *node,
				  const struct call_graph_options *options, uint64_t total);
