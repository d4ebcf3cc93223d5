/* Which rows of an outline are open and selected, in terms that hold once its rows are made anew.
 */
#pragma once

#include "ui/tui/outline.h"
#include "util/base/table.h"

/* Set the first member, and zero the rest. */
struct outline_shape {
	/* What tells a row from its siblings. */
	void (*add_name)(const struct outline *outline, const struct outline_row *row,
			 struct strbuf *out);
	struct table open; /* by the hash of the names down to the row, as is `selected` */
	uint64_t selected;
	size_t cursor; /* for when the selected row is gone */
};

void outline_shape_take(struct outline_shape *shape, const struct outline *outline);
void outline_shape_deinit(struct outline_shape *shape);

/* For rows that are all closed. A cursor on a closed first row stays first. */
void outline_shape_apply(const struct outline_shape *shape, struct outline *outline);
