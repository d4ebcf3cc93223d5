/* Columns of text. Nothing here ends a line. Once fitted, a table may be shared by threads. */
#pragma once

#include "util/base/strbuf.h"
#include "util/base/vector.h"

#include <limits.h>

#define ANY_WIDTH INT_MAX

struct text_column {
	const char *heading;
	int width;
	/* Adds the cell of `row`, which is whatever the table's user passes. */
	void (*format)(struct strbuf *out, const struct text_column *column, const void *row);

	/* The rest are optional. */
	const void *data;  /* for format() */
	uint64_t argument; /* likewise */
	const char *group; /* above the heading, and above the next columns that have none */
	const char *unit;  /* below the heading */
	const char *gap;   /* before the column; by default two spaces, and none before the first */
	int most_width;	   /* fitting widens it up to this, and longer cells are cut */
	bool aligns_left;
	bool is_ragged;	   /* no spaces follow its cells */
	bool drops_indent; /* on the left, spaces that start a cell take width but are not shown */
	bool pads_itself;  /* format() fills the width: for colours, or to save measuring */
};

struct text_table {
	VECTOR(struct text_column) columns;
	bool marks_cuts; /* a cut cell ends in ".." */
	bool headings_align_right;
	struct strbuf scratch;
};

void text_table_add_column(struct text_table *table, struct text_column column);
void text_table_deinit(struct text_table *table);

/* Widens the columns for a row. */
void text_table_fit(struct text_table *table, const void *row);

void text_table_add_groups(struct strbuf *out, const struct text_table *table);
void text_table_add_headings(struct strbuf *out, const struct text_table *table);
void text_table_add_units(struct strbuf *out, const struct text_table *table);
void text_table_add_rule(struct strbuf *out, const struct text_table *table, char character);
void text_table_add_row(struct strbuf *out, const struct text_table *table, const void *row);

/* With the gaps. */
int text_table_width(const struct text_table *table);
