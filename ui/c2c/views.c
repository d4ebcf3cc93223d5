#include "ui/c2c/views.h"

#include "ui/c2c/findings.h"
#include "ui/c2c/totals.h"
#include "util/c2c/rows.h"

#define MARGIN "  "
#define OPENING_FINDINGS 10

static void add_findings_as_comments(struct strbuf *out, const struct findings *findings)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	c2c_add_findings(&text, findings, OPENING_FINDINGS);
	for (const char *line = strbuf_text(&text); *line;) {
		const size_t length = strcspn(line, "\n") + 1;

		strbuf_add_text(out, length > 1 ? "# " : "#");
		strbuf_add(out, line, length);
		line += length;
	}
	strbuf_add_char(out, '\n');
}

static void add_table_title(struct strbuf *out, const char *title)
{
	strbuf_add_char(out, '\n');
	c2c_add_title(out, title);
	strbuf_add_text(out, "#\n");
}

static void add_table_heading(struct strbuf *out, const struct text_table *table)
{
	strbuf_add_text(out, "# ");
	text_table_add_groups(out, table);
	strbuf_add_text(out, "\n# ");
	text_table_add_headings(out, table);
	strbuf_add_text(out, "\n# ");
	text_table_add_rule(out, table, '.');
	strbuf_add_text(out, "\n#\n");
}

static void show_rows(struct output *output, const struct c2c_tables *tables,
		      const struct c2c_line *line)
{
	const struct call_graph_view view = c2c_call_graph_view(tables->c2c, line);

	for (size_t i = 0; i < line->shown_rows && output_drain(output); i++) {
		AUTO_CALL_TREE struct call_tree tree = { 0 };

		strbuf_add_text(&output->text, MARGIN);
		c2c_add_row(&output->text, tables, line, c2c_row_at(line, i));
		strbuf_add_char(&output->text, '\n');
		c2c_row_fill_tree(tables->c2c, c2c_row_at(line, i), &tree);
		if (tree.root.trace_count)
			call_graph_show(output, &tree, &view);
	}
}

void c2c_show_text(struct output *output, const struct findings *findings,
		   const struct c2c_tables *tables)
{
	const struct c2c *c2c = tables->c2c;
	struct strbuf *out = &output->text;

	add_findings_as_comments(out, findings);
	c2c_add_totals(out, c2c);
	add_table_title(out, "           Shared Data Cache Line Table          ");
	add_table_heading(out, &tables->lines);
	for (size_t i = 0; i < c2c->shown_lines && output_drain(output); i++) {
		strbuf_add_text(out, MARGIN);
		c2c_add_line(out, tables, i);
		strbuf_add_char(out, '\n');
	}
	add_table_title(out, "      Shared Cache Line Distribution Pareto      ");
	for (size_t i = 0; i < c2c->shown_lines && output_drain(output); i++) {
		if (i)
			strbuf_add_char(out, '\n');
		else
			add_table_heading(out, &tables->rows);
		c2c_add_line_totals(out, tables, i);
		show_rows(output, tables, c2c_line_at(c2c, i));
	}
}
