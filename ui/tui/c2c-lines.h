/* c2c's two tables as views. Each returns when the user leaves it. */
#pragma once

#include "ui/c2c/tables.h"
#include "ui/tui/view.h"
#include "util/c2c/findings.h"

/* Starts on `first`, if that is one of the table's lines. */
void c2c_lines_show(struct view *parent, const struct findings *findings,
		    const struct c2c_tables *tables, const struct c2c_line *first);

void c2c_offsets_show(struct view *parent, const struct c2c_tables *tables,
		      const struct c2c_line *line);
