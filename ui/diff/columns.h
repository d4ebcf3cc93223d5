/* The lines of a diff's table, for the text view and the browser. None ends in a newline. */
#pragma once

#include "ui/text/text-table.h"
#include "util/diff/diff.h"

struct diff_view {
	struct diff_options options;
	bool periods, formulas;
	const char *separator; /* or NULL */
};

struct diff_columns {
	const struct diff *diff;
	const struct diff_table *table;
	const struct diff_view *view;
	struct text_table text; /* its rows are struct diff_row */
	struct arena arena;
};

/* For the rows that diff_arrange() chose. The columns must not be moved afterwards. */
void diff_columns_init(struct diff_columns *columns, const struct diff *diff,
		       const struct diff_table *table, const struct diff_view *view);
void diff_columns_deinit(struct diff_columns *columns);

/* A period in its unit: milliseconds for a clock, and else a count. */
void diff_add_amount(struct strbuf *out, const struct diff_table *table, long double period,
		     bool with_sign);
