#include "util/base/text.h"
#include "ui/compare/views.h"
#include "ui/text/text-table.h"
#include "util/callchain/short-names.h"

#define SCREEN_WIDTH 80
#define NAME_WIDTH 60
#define NAME_COLUMN_WIDTH 22
#define CHAIN_INDENT "    "

static void add_name(struct strbuf *out, const char *name)
{
	if (text_width(name) <= NAME_WIDTH)
		strbuf_add_text(out, name);
	else
		name_add_shortened(out, name, NAME_WIDTH);
}

static bool has_long_name(const struct compare_row *row)
{
	return text_width(row->name) > NAME_COLUMN_WIDTH;
}

static void add_cell(struct strbuf *out, const struct text_column *column, const void *item)
{
	const struct compare_row *row = item;

	if (column->argument < CELL_COUNT)
		strbuf_add_text(out, row->cells[column->argument]);
	else if (!has_long_name(row))
		strbuf_add_text(out, row->name);
}

static void end_line(struct strbuf *out)
{
	while (out->length && out->bytes[out->length - 1] == ' ')
		out->length--;
	strbuf_add_char(out, '\n');
}

/* A name that is too long for its column has a line of its own. */
static void show_row(struct output *output, const struct wording *wording,
		     const struct text_table *table, const struct compare_row *row)
{
	const struct caller_chains callers =
		row->subject ? callers_of_change(row->subject) : (struct caller_chains){ 0 };
	struct strbuf *out = &output->text;

	if (row->direction)
		output_set_colour(output, row->direction > 0 ? COLOUR_RED : COLOUR_GREEN);
	if (has_long_name(row))
		strbuf_addf(out, "%s\n", row->name);
	text_table_add_row(out, table, row);
	if (row->direction)
		output_set_colour(output, COLOUR_NONE);
	end_line(out);
	for (size_t i = 0; i < callers.count; i++) {
		strbuf_add_text(out, CHAIN_INDENT);
		wording_add_chain(out, wording, &callers.chains[i],
				  SCREEN_WIDTH - (int)strlen(CHAIN_INDENT));
		end_line(out);
	}
}

static void show_rows(struct output *output, const struct wording *wording,
		      struct text_table *table, const char *title, const struct compare_rows *rows)
{
	if (!rows->list.count)
		return;
	table->columns.items[0].heading = title;
	end_line(&output->text);
	text_table_add_headings(&output->text, table);
	end_line(&output->text);
	vector_for_each(row, &rows->list)
		show_row(output, wording, table, row);
}

void compare_show_text(struct output *output, const struct compare_result *result)
{
	CLEANUP(wording_deinit) struct wording wording = { result, add_name };
	CLEANUP(text_table_deinit) struct text_table table = { 0 };
	struct strbuf *out = &output->text;

	wording_init(&wording);
	text_table_add_column(&table,
			      (struct text_column){ NULL, (int)strlen("Function"), add_cell,
						    .argument = CELL_COUNT, .most_width = ANY_WIDTH,
						    .aligns_left = true });
	for (enum compare_cell cell = 0; cell < CELL_COUNT; cell++)
		text_table_add_column(&table, (struct text_column){ cell_headings[cell],
								    text_width(cell_headings[cell]),
								    add_cell, .argument = cell,
								    .most_width = ANY_WIDTH });
	vector_for_each(row, &wording.totals.list)
		text_table_fit(&table, row);
	vector_for_each(row, &wording.functions.list)
		text_table_fit(&table, row);
	for (enum side side = BEFORE; side < SIDES; side++)
		strbuf_addf(out, "%s %s (%zu runs)\n",
			    side == BEFORE ? "Before:" : "After: ", result->names[side],
			    result->comparison->runs->counts[side]);
	show_rows(output, &wording, &table, "", &wording.totals);
	show_rows(output, &wording, &table, "Function", &wording.functions);
	if (wording.remarks.count)
		end_line(out);
	vector_for_each(remark, &wording.remarks)
		text_add_paragraph(out, *remark, 0, 0, SCREEN_WIDTH);
}
