/* A flame graph in the terminal, with its root at the top. */
#pragma once

#include "ui/tui/view.h"
#include "util/callchain/flame-graph.h"

/* Shows a graph that has been laid out, until the user leaves it. */
void flame_view_show(struct view *parent, const struct flame_graph *graph, const char *title);
