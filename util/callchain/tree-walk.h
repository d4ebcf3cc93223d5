/* For a view that passes each node of a call tree once. A run then takes no memory. */
#pragma once

#include "util/callchain/tree.h"

/* Turns a copy of a node into its call_tree_only_child(). False if it has none. */
bool call_tree_follow_run(struct call_tree *tree, struct call_node *copy);
