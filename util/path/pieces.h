/* From a task's slices, waits and samples to the pieces of its life. */
#pragma once

#include "util/path/graph.h"

/* Adds the lives of its wakers and its parent to the graph, but finds no places in them. */
void life_fill(struct life *life, struct path_graph *graph);
