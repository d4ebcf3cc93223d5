#include "ui/tui/c2c-lines.h"

#include "ui/c2c/findings.h"
#include "ui/tui/call-rows.h"
#include "ui/tui/view-loop.h"
#include "util/c2c/rows.h"

#define ROW_OFFSET ROW_OTHER
#define MARGIN 2 /* for the mark of a row that can be expanded */

struct lines_view {
	struct view view;
	const struct findings *findings;
	const struct c2c_tables *tables;
};

struct offsets_view {
	struct outline outline;
	const struct c2c_tables *tables;
	const struct c2c_line *line;
	struct call_rows calls;
};

static void add_column_names(struct strbuf *out, const struct text_table *table, int indent)
{
	strbuf_repeat(out, ' ', indent);
	text_table_add_groups(out, table);
	strbuf_add_char(out, '\n');
	strbuf_repeat(out, ' ', indent);
	text_table_add_headings(out, table);
}

static struct offsets_view *offsets_of(const struct view *view)
{
	return CONTAINER_OF(view, struct offsets_view, outline.view);
}

static void add_offsets_title(struct view *view, struct strbuf *out)
{
	strbuf_addf(out, "Offsets in the cache line at %#" PRIx64, offsets_of(view)->line->address);
}

static void add_offsets_heading(struct view *view, struct strbuf *out)
{
	add_column_names(out, &offsets_of(view)->tables->rows, MARGIN);
}

static enum style add_offset(struct view *view, size_t place, struct strbuf *out)
{
	const struct offsets_view *offsets = offsets_of(view);
	const struct outline_row *row = &offsets->outline.rows.list.items[place];

	if (is_call_row(row)) {
		call_rows_add_text(&offsets->calls, &offsets->outline, place, out);
	} else {
		outline_add_marker(row, out);
		c2c_add_row(out, offsets->tables, offsets->line, row->item);
	}
	return STYLE_PLAIN;
}

static const char *name_in_row(struct view *view, size_t place)
{
	const struct outline_row *row = &offsets_of(view)->outline.rows.list.items[place];
	const struct call *call =
		is_call_row(row) ? ((const struct call_node *)row->item)->call : NULL;

	return call && call->symbol ? symbol_name(call->symbol) : NULL;
}

/* The table is wide, and names the code only at its far end. */
static void add_offset_details(struct view *view, struct strbuf *out)
{
	const struct offsets_view *offsets = offsets_of(view);
	const struct outline_row *selected = outline_selected(&offsets->outline);

	if (!selected)
		return;
	while (selected->level)
		selected--;

	const struct c2c_row *row = selected->item;
	const struct call *call = &row->hist.point.call;

	strbuf_addf(out, "Offset 0x%" PRIx32, row->offset);
	if (!(offsets->tables->c2c->options->coalesce & COALESCE_IADDR))
		return;
	strbuf_addf(out, ": %s", call->symbol ? symbol_name(call->symbol) : "[unknown]");
	if (call->frame->dso)
		strbuf_addf(out, " in %s", call->frame->dso->short_name);
}

static void add_calls(struct outline *outline, const struct outline_row *row,
		      struct outline_rows *children)
{
	const struct offsets_view *offsets = offsets_of(&outline->view);

	if (is_call_row(row))
		call_rows_add_children(&offsets->calls, row, children);
	else
		call_rows_add_roots(&offsets->calls, row->owner, children);
}

static const struct view_ops offsets_ops = {
	.bindings = { outline_bindings },
	.add_title = add_offsets_title,
	.add_heading = add_offsets_heading,
	.row_count = outline_row_count,
	.add_row = add_offset,
	.name_in_row = name_in_row,
	.add_details = add_offset_details,
};

void c2c_offsets_show(struct view *parent, const struct c2c_tables *tables,
		      const struct c2c_line *line)
{
	const struct call_graph_view graph = c2c_call_graph_view(tables->c2c, line);
	struct offsets_view offsets = { { .view.ops = &offsets_ops, .add_children = add_calls },
					tables,
					line,
					{ graph.options, graph.total } };
	AUTO_FREE struct call_tree *trees = xcalloc(line->shown_rows + 1, sizeof(*trees));

	for (size_t i = 0; i < line->shown_rows; i++) {
		c2c_row_fill_tree(tables->c2c, c2c_row_at(line, i), &trees[i]);
		vector_push(&offsets.outline.rows.list,
			    (struct outline_row){ c2c_row_at(line, i), &trees[i], ROW_OFFSET,
						  .can_open = trees[i].root.trace_count });
	}
	view_run(&offsets.outline.view, parent->browser);
	for (size_t i = 0; i < line->shown_rows; i++)
		call_tree_deinit(&trees[i]);
	vector_deinit(&offsets.outline.rows.list);
}

static struct lines_view *lines_of(const struct view *view)
{
	return CONTAINER_OF(view, struct lines_view, view);
}

static size_t line_count(const struct view *view)
{
	return lines_of(view)->tables->c2c->shown_lines;
}

static const struct c2c_line *selected_line(const struct view *view)
{
	return line_count(view) ? c2c_line_at(lines_of(view)->tables->c2c, view->cursor) : NULL;
}

static void add_lines_title(struct view *view, struct strbuf *out)
{
	strbuf_addf(out, "Shared Data Cache Line Table (%zu line%s)", line_count(view),
		    line_count(view) == 1 ? "" : "s");
}

static void add_lines_heading(struct view *view, struct strbuf *out)
{
	add_column_names(out, &lines_of(view)->tables->lines, 0);
}

static enum style add_line(struct view *view, size_t place, struct strbuf *out)
{
	c2c_add_line(out, lines_of(view)->tables, place);
	return STYLE_PLAIN;
}

static void add_headline(struct view *view, struct strbuf *out)
{
	const struct findings *findings = lines_of(view)->findings;

	for (size_t i = 0; i < findings->list.count; i++) {
		if (findings->list.items[i].line == selected_line(view)) {
			c2c_add_finding(out, findings, i, FINDING_WIDTH);
			out->length = strcspn(strbuf_text(out), "\n");
			return;
		}
	}
	strbuf_add_text(out, "No finding is about this line");
}

static void show_offsets(struct view *view)
{
	if (selected_line(view))
		c2c_offsets_show(view, lines_of(view)->tables, selected_line(view));
}

static const struct binding lines_bindings[] = {
	{ "show the line's offsets and call chains", { '\n', 'd' }, "offsets", show_offsets }, { 0 }
};

static const struct view_ops lines_ops = {
	.bindings = { lines_bindings },
	.add_title = add_lines_title,
	.add_heading = add_lines_heading,
	.row_count = line_count,
	.add_row = add_line,
	.add_details = add_headline,
};

void c2c_lines_show(struct view *parent, const struct findings *findings,
		    const struct c2c_tables *tables, const struct c2c_line *first)
{
	struct lines_view lines = { { .ops = &lines_ops }, findings, tables };

	for (size_t i = 0; i < tables->c2c->shown_lines; i++) {
		if (c2c_line_at(tables->c2c, i) == first)
			lines.view.cursor = i;
	}
	view_run(&lines.view, parent->browser);
}
