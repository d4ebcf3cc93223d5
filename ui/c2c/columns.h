/* The columns of c2c's two tables: their headings, and the text of their cells. */
#pragma once

#include "ui/c2c/tables.h"
#include "util/c2c/spread.h"

/* What one line of a table is about. */
struct c2c_subject {
	const struct c2c_tables *tables;
	size_t index;
	const struct c2c_line *line;
	const struct c2c_row *row; /* NULL in the table of lines */
	struct spread spread;
};

void c2c_choose_columns(struct c2c_tables *tables);

/* For a column of shares, the line's count that they are shares of. False for any other column. */
bool c2c_column_total(const struct text_column *column, const struct c2c_line *line,
		      uint64_t *total);
