/* The annotate view's state and its rows, for the file that holds its keys. */
#pragma once

#include "ui/annotate/words.h"
#include "ui/tui/view.h"

enum annotate_mode {
	ANNOTATE_BOTH,
	ANNOTATE_SOURCE,
	ANNOTATE_CODE,
	ANNOTATE_MODE_COUNT,
};

struct ranked_row {
	uint64_t weight;
	size_t row;
};

struct annotate_view {
	struct view view;
	struct annotation annotation;
	struct annotate_style style;
	enum annotate_mode mode;
	struct annotate_rows rows;
	VECTOR(struct ranked_row) hot; /* the rows with samples, hottest first */
	VECTOR(const struct annotated_instruction *) trail; /* the jumps that were followed */
	unsigned loop_lanes;
};

static inline struct annotate_view *annotate_view_of(const struct view *view)
{
	return CONTAINER_OF(view, struct annotate_view, view);
}

/* NULL if there are no rows. */
const struct annotate_row *annotate_view_selected(const struct annotate_view *annotate);

/* Lays the rows out for a mode. */
void annotate_view_fill(struct annotate_view *annotate, enum annotate_mode mode);

void annotate_view_add_title(struct view *view, struct strbuf *out);
void annotate_view_add_heading(struct view *view, struct strbuf *out);
enum style annotate_view_add_row(struct view *view, size_t place, struct strbuf *out);
void annotate_view_add_details(struct view *view, struct strbuf *out);
