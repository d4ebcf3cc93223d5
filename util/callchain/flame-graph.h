/* Stacks merged from the outermost call on, and laid out side by side in order of name. */
#pragma once

#include "util/base/progress.h"
#include "util/callchain/functions.h"

struct flame_box {
	const struct function *function;
	const struct flame_box *parent;
	uint64_t start, weight; /* a box spans its children, which begin where it does */
	uint32_t depth, index;
};

struct flame_level {
	VECTOR(struct flame_box *) boxes; /* from left to right, once laid out */
};

struct flame_graph {
	struct functions functions;
	VECTOR(struct flame_level) levels;
	struct flame_box *root; /* "all" */
	struct table children;
	struct arena arena;
};

void flame_graph_init(struct flame_graph *graph);
void flame_graph_deinit(struct flame_graph *graph);

/* The path's functions are of one set, such as graph->functions. Returns its last box, or NULL. */
const struct flame_box *flame_graph_add(struct flame_graph *graph, const struct function_path *path,
					uint64_t weight);

/* Call once, after the last stack has been added. Only `progress`, which may be NULL, can fail it.
 */
MUST_CHECK struct error *flame_graph_lay_out(struct flame_graph *graph,
					     const struct progress *progress);

/* The place in a level of the first box that ends after `position`; the level's size if none. */
size_t flame_level_seek(const struct flame_level *level, uint64_t position);

/* Where a box is, in terms that hold in another graph. The caller frees the list. */
struct flame_place {
	VECTOR(uint64_t) names; /* hashed, from the box's own outwards */
};

struct flame_place flame_box_place(const struct flame_box *box);

/* In a graph that is laid out: the box at that place, or else the last one on the way to it. */
const struct flame_box *flame_graph_find(const struct flame_graph *graph,
					 const struct flame_place *place);

/* One of `shades` numbers that goes with the box's name, so that neighbours tend to differ. */
unsigned flame_box_shade(const struct flame_box *box, unsigned shades);
