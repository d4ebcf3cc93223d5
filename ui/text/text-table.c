#include "ui/text/text-table.h"

#include "util/base/text.h"

#define CUT_MARK ".."

void text_table_add_column(struct text_table *table, struct text_column column)
{
	if (!column.gap)
		column.gap = table->columns.count ? "  " : "";
	vector_push(&table->columns, column);
}

void text_table_deinit(struct text_table *table)
{
	vector_deinit(&table->columns);
	strbuf_deinit(&table->scratch);
}

void text_table_fit(struct text_table *table, const void *row)
{
	vector_for_each(column, &table->columns) {
		if (column->width >= column->most_width)
			continue;
		table->scratch.length = 0;
		column->format(&table->scratch, column, row);

		const int width = text_width(strbuf_text(&table->scratch));

		column->width = MIN(MAX(column->width, width), column->most_width);
	}
}

int text_table_width(const struct text_table *table)
{
	int width = 0;

	vector_for_each(column, &table->columns)
		width += text_width(column->gap) + column->width;
	return width;
}

/* Cuts or pads the text that ends `out`, from `start` on, to the column's width. */
static void align(struct strbuf *out, size_t start, const struct text_column *column,
		  bool marks_cuts)
{
	const char *cell = strbuf_text(out) + start;
	const size_t indent = column->drops_indent ? strspn(cell, " ") : 0;
	int spare = column->width - text_width(cell);

	if (spare < 0 && column->most_width) {
		const char *mark = marks_cuts ? CUT_MARK : "";

		out->length = start + text_fit(cell, column->width - (int)strlen(mark));
		strbuf_add_text(out, mark);
		/* A cut can fall inside a wide character, and leave a column over. */
		spare = column->width - text_width(strbuf_text(out) + start);
	}

	const size_t dropped = MIN(indent, out->length - start);
	const size_t size = out->length - start - dropped;

	if (!column->aligns_left && spare > 0) {
		strbuf_extend(out, (size_t)spare);
		memmove(out->bytes + start + spare, out->bytes + start, size);
		memset(out->bytes + start, ' ', (size_t)spare);
	} else if (column->aligns_left) {
		memmove(out->bytes + start, out->bytes + start + dropped, size);
		out->length -= dropped;
		strbuf_repeat(out, ' ', column->is_ragged ? 0 : spare);
	}
}

static void add_label(struct strbuf *out, const struct text_table *table, struct text_column column,
		      const char *label)
{
	strbuf_add_text(out, column.gap);

	const size_t start = out->length;

	column.aligns_left &= !table->headings_align_right;
	column.is_ragged = false;
	strbuf_add_text(out, label ? label : "");
	align(out, start, &column, false);
}

void text_table_add_groups(struct strbuf *out, const struct text_table *table)
{
	vector_for_each(column, &table->columns) {
		struct text_column span = { .width = column->width, .gap = column->gap };
		const char *group = column->group;

		while (column < vector_last(&table->columns) && !column[1].group) {
			column++;
			span.width += text_width(column->gap) + column->width;
		}
		add_label(out, table, span, group);
	}
}

void text_table_add_headings(struct strbuf *out, const struct text_table *table)
{
	vector_for_each(column, &table->columns)
		add_label(out, table, *column, column->heading);
}

void text_table_add_units(struct strbuf *out, const struct text_table *table)
{
	vector_for_each(column, &table->columns)
		add_label(out, table, *column, column->unit);
}

void text_table_add_rule(struct strbuf *out, const struct text_table *table, char character)
{
	vector_for_each(column, &table->columns) {
		strbuf_add_text(out, column->gap);
		strbuf_repeat(out, character, column->width);
	}
}

void text_table_add_row(struct strbuf *out, const struct text_table *table, const void *row)
{
	vector_for_each(column, &table->columns) {
		/* Gaps are short, and this is quicker than strlen() and memcpy(). */
		for (const char *gap = column->gap; *gap; gap++)
			strbuf_add_char(out, *gap);

		const size_t start = out->length;

		column->format(out, column, row);
		if (!column->pads_itself)
			align(out, start, column, table->marks_cuts);
	}
}
