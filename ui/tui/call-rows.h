/* Call trees as rows of an outline. A run of calls without a fork opens as one. */
#pragma once

#include "ui/tui/outline.h"
#include "util/callchain/tree.h"

/* The kinds that these rows have. A view's own kinds start at ROW_OTHER. */
enum {
	ROW_CALL,	  /* the first of a run, which shows the weight */
	ROW_FURTHER_CALL, /* the rest of it */
	ROW_OTHER,
};

struct call_rows {
	const struct call_graph_options *options;
	uint64_t total; /* the period that is 100% */
};

void call_rows_add_roots(const struct call_rows *calls, struct call_tree *tree,
			 struct outline_rows *out);
void call_rows_add_children(const struct call_rows *calls, const struct outline_row *row,
			    struct outline_rows *out);

static inline bool is_call_row(const struct outline_row *row)
{
	return row->kind < ROW_OTHER;
}

/* The text of the outline's row at `place`, with its marker. */
void call_rows_add_text(const struct call_rows *calls, const struct outline *outline, size_t place,
			struct strbuf *out);
