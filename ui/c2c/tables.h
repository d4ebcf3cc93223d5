/*
 * The table of shared lines and the Pareto table of their offsets. Lines of text have no margin
 * and no newline, for the text view and the browser alike.
 */
#pragma once

#include "ui/report/call-graph.h"
#include "ui/text/text-table.h"
#include "util/c2c/c2c.h"

struct c2c_table_options {
	unsigned node_detail; /* how often -N was given */
	bool full_symbols;
};

struct c2c_tables {
	const struct c2c *c2c;
	const struct c2c_table_options *options;
	struct text_table lines, rows;
};

/* Chooses the columns, and fits them to the lines that are shown. */
void c2c_tables_init(struct c2c_tables *tables, const struct c2c *c2c,
		     const struct c2c_table_options *options);
void c2c_tables_deinit(struct c2c_tables *tables);

void c2c_add_line(struct strbuf *out, const struct c2c_tables *tables, size_t index);

/* The counts that a line's rows have their shares of, between two rules: three whole lines. */
void c2c_add_line_totals(struct strbuf *out, const struct c2c_tables *tables, size_t index);

void c2c_add_row(struct strbuf *out, const struct c2c_tables *tables, const struct c2c_line *line,
		 const struct c2c_row *row);

/* How to show what c2c_row_fill_tree() gives. */
struct call_graph_view c2c_call_graph_view(const struct c2c *c2c, const struct c2c_line *line);
