/* A view whose rows open to show more rows. Children are made only when they are to be seen. */
#pragma once

#include "ui/tui/view.h"

struct outline_row {
	void *item, *owner; /* the view's own; for a call, its node and tree */
	int kind;
	unsigned level; /* rows after it with a higher level are its descendants */
	bool can_open, is_open;
};

struct outline_rows {
	VECTOR(struct outline_row) list;
};

struct outline {
	struct view view;
	struct outline_rows rows;
	/* Appends a row's children. Their levels count from 0, and none is open. */
	void (*add_children)(struct outline *outline, const struct outline_row *row,
			     struct outline_rows *children);
};

/* Enter, +, -, e, E and C. */
extern const struct binding outline_bindings[];

size_t outline_row_count(const struct view *view);

/* NULL if there are no rows. */
struct outline_row *outline_selected(const struct outline *outline);

/* The place of the row that the one at `place` came from; its own if it is at the top. */
size_t outline_parent(const struct outline *outline, size_t place);

void outline_open(struct outline *outline, size_t place);

/* Indentation for the row's level, then "+ ", "- " or two spaces. */
void outline_add_marker(const struct outline_row *row, struct strbuf *out);
