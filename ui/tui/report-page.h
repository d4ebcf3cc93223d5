/* A report as the user has shaped it, with the call trees that were asked for so far. */
#pragma once

#include "ui/report/columns.h"
#include "ui/tui/call-rows.h"
#include "util/callchain/flame-graph.h"

/* What the user can change. */
struct report_choice {
	struct hist_options options;
	struct zoom zoom;
	const struct metric *metric; /* NULL for the first table */
};

struct report_page {
	struct report_choice choice;
	char *sort; /* the page's copy of choice.options.sort */
	struct layout layout;
	struct report *report;
	const struct report_table *table;
	struct report_columns columns, fitted; /* in full, and cut to the screen */
	struct call_rows calls;
	struct table tree_of_entry;
	struct flame_graph *flames; /* NULL until built */
};

/* Fails if the choice needs something that the profile did not keep. */
MUST_CHECK struct error *report_page_create(const struct profile *profile,
					    const struct report_choice *choice,
					    struct report_page **page);
void report_page_destroy(struct report_page *page);
DEFINE_CLEANUP(struct report_page, report_page_destroy)

bool report_page_has_trees(const struct report_page *page);
struct call_tree *report_page_tree(struct report_page *page, const struct report_entry *entry);

/* Narrows the keys' columns, until the last one fits or has half of their room. */
void report_page_fit(struct report_page *page, int width);

/* Builds the flame graph of the page's table, once. */
MUST_CHECK struct error *report_page_build_flames(struct report_page *page);
