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

struct c2c_column {
	const char *top, *bottom; /* a NULL top is covered by the one before */
	int width;
	void (*format)(struct strbuf *out, const struct c2c_column *column,
		       const struct c2c_subject *subject);
	uint64_t counters;    /* those that it shows */
	const char *sort_key; /* the shared key whose text it shows */
	int most_width;	      /* if above `width`, it grows to fit its cells */
	bool aligns_left;
	bool totals_line; /* its cells are shares of a count in the line's heading */
};

void c2c_choose_columns(struct c2c_tables *tables);
