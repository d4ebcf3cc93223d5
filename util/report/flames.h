#pragma once

#include "util/callchain/flame-graph.h"
#include "util/report/report.h"

/* Initialises the graph, and merges into it the stacks that count in the table as their own. */
MUST_CHECK struct error *report_fill_flames(const struct report *report,
					    const struct report_table *table,
					    struct flame_graph *graph);
