/* A flame graph in the terminal, with its root at the top. */
#pragma once

#include "ui/tui/view.h"
#include "util/callchain/flame-graph.h"

/* Has a live parent take in its latest data, which ends its earlier graph. NULL if that fails. */
typedef const struct flame_graph *flame_renewal(struct view *parent);

/* Shows a graph that has been laid out, until the user leaves it. */
void flame_view_show(struct view *parent, const struct flame_graph *graph, const char *title,
		     flame_renewal *renew);
