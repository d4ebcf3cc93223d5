#include "ui/c2c/tables.h"

#include "ui/c2c/columns.h"
#include "util/base/text.h"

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
static void fit_columns(struct c2c_columns *columns, struct c2c_subject subject)
{
	AUTO_STRBUF struct strbuf cell = { 0 };

	vector_for_each(column, &columns->list) {
		if (column->width >= column->most_width)
			continue;
		cell.length = 0;
		column->format(&cell, column, &subject);

		const int width = text_width(strbuf_text(&cell));

		column->width = MIN(MAX(column->width, width), column->most_width);
	}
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
	vector_deinit(&tables->lines.list);
	vector_deinit(&tables->rows.list);
}

static const char *gap_before(const struct c2c_columns *columns, const struct c2c_column *column)
{
	return column == columns->list.items ? "# " : GAP;
}

void c2c_add_heading(struct strbuf *out, const struct c2c_columns *columns)
{
	const struct c2c_column *last = vector_last(&columns->list);

	vector_for_each(column, &columns->list) {
		int width = column->width;

		if (!column->top)
			continue;
		for (const struct c2c_column *next = column + 1; next <= last && !next->top; next++)
			width += (int)strlen(GAP) + next->width;
		strbuf_addf(out, "%s%*s", gap_before(columns, column), width, column->top);
	}
	strbuf_add_char(out, '\n');
	vector_for_each(column, &columns->list)
		strbuf_addf(out, "%s%*s", gap_before(columns, column), column->width,
			    column->bottom);
	strbuf_add_char(out, '\n');
	vector_for_each(column, &columns->list) {
		strbuf_add_text(out, gap_before(columns, column));
		strbuf_repeat(out, '.', column->width);
	}
	strbuf_add_char(out, '\n');
}

/* Takes the subject over. */
static void add_cells(struct strbuf *out, const struct c2c_columns *columns,
		      struct c2c_subject subject)
{
	AUTO_STRBUF struct strbuf cell = { 0 };

	vector_for_each(column, &columns->list) {
		cell.length = 0;
		column->format(&cell, column, &subject);
		if (column->most_width)
			cell.length = text_fit(strbuf_text(&cell), column->most_width);

		const int padding = column->width - text_width(strbuf_text(&cell));

		strbuf_add_text(out, GAP);
		strbuf_repeat(out, ' ', column->aligns_left ? 0 : padding);
		strbuf_add(out, cell.bytes, cell.length);
		if (column->aligns_left && column != vector_last(&columns->list))
			strbuf_repeat(out, ' ', padding);
	}
	strbuf_add_char(out, '\n');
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

	strbuf_add_unsigned(&text, index, tables->rows.list.items[0].width);
	vector_for_each(column, &tables->rows.list) {
		if (column->totals_line)
			strbuf_addf(&text, GAP "%*" PRIu64, column->width,
				    counters_sum(line->counters, column->counters));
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
