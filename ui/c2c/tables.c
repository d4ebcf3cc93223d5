#include "ui/c2c/tables.h"

#include "ui/c2c/columns.h"

#define GAP "  "

static struct c2c_subject subject_of_line(const struct c2c_tables *tables, size_t index)
{
	const struct c2c_line *line = c2c_line_at(tables->c2c, index);

	return (struct c2c_subject){ tables, index, line,
				     .spread = spread_of_line(tables->c2c, line) };
}

static struct c2c_subject subject_of_row(const struct c2c_tables *tables,
					 const struct c2c_line *line, const struct c2c_row *row)
{
	return (struct c2c_subject){ tables, 0, line, row, spread_of_row(tables->c2c, row) };
}

/* Takes the subject over. */
static void fit_columns(struct text_table *table, struct c2c_subject subject)
{
	text_table_fit(table, &subject);
	spread_deinit(&subject.spread);
}

void c2c_tables_init(struct c2c_tables *tables, const struct c2c *c2c,
		     const struct c2c_table_options *options)
{
	*tables = (struct c2c_tables){ .c2c = c2c, .options = options };
	c2c_choose_columns(tables);
	for (size_t i = 0; i < c2c->shown_lines; i++) {
		const struct c2c_line *line = c2c_line_at(c2c, i);

		fit_columns(&tables->lines, subject_of_line(tables, i));
		for (size_t j = 0; j < line->shown_rows; j++)
			fit_columns(&tables->rows,
				    subject_of_row(tables, line, c2c_row_at(line, j)));
	}
}

void c2c_tables_deinit(struct c2c_tables *tables)
{
	text_table_deinit(&tables->lines);
	text_table_deinit(&tables->rows);
}

/* Takes the subject over. */
static void add_cells(struct strbuf *out, const struct text_table *table,
		      struct c2c_subject subject)
{
	text_table_add_row(out, table, &subject);
	spread_deinit(&subject.spread);
}

void c2c_add_line(struct strbuf *out, const struct c2c_tables *tables, size_t index)
{
	add_cells(out, &tables->lines, subject_of_line(tables, index));
}

void c2c_add_row(struct strbuf *out, const struct c2c_tables *tables, const struct c2c_line *line,
		 const struct c2c_row *row)
{
	add_cells(out, &tables->rows, subject_of_row(tables, line, row));
}

static void add_rule(struct strbuf *out, size_t width)
{
	strbuf_add_text(out, GAP);
	strbuf_repeat(out, '-', (ptrdiff_t)width);
	strbuf_add_char(out, '\n');
}

void c2c_add_line_totals(struct strbuf *out, const struct c2c_tables *tables, size_t index)
{
	const struct c2c_line *line = c2c_line_at(tables->c2c, index);
	AUTO_STRBUF struct strbuf text = { 0 };

	strbuf_add_unsigned(&text, index, tables->rows.columns.items[0].width);
	vector_for_each(column, &tables->rows.columns) {
		uint64_t total;

		if (c2c_column_total(column, line, &total))
			strbuf_addf(&text, GAP "%*" PRIu64, column->width, total);
	}
	strbuf_addf(&text, GAP "%#18" PRIx64, line->address);
	add_rule(out, text.length);
	strbuf_addf(out, GAP "%s\n", strbuf_text(&text));
	add_rule(out, text.length);
}

struct call_graph_view c2c_call_graph_view(const struct c2c *c2c, const struct c2c_line *line)
{
	return (struct call_graph_view){ .options = &c2c->options->call_graph,
					 .total = line->period };
}
