#include "ui/tui/c2c-view.h"

#include "ui/c2c/findings.h"
#include "ui/c2c/totals.h"
#include "ui/tui/c2c-lines.h"
#include "ui/tui/dialog.h"
#include "ui/tui/view-loop.h"

struct text_row {
	const char *text;
	const struct c2c_line *line; /* that its finding is about; NULL for a remark */
	bool is_headline;
};

struct findings_view {
	struct view view;
	const struct findings *findings;
	const struct c2c_tables *tables;
	VECTOR(struct text_row) rows;
	int width; /* that the rows were made for */
	struct arena arena;
};

static struct findings_view *findings_of(const struct view *view)
{
	return CONTAINER_OF(view, struct findings_view, view);
}

/* Empties `text`. */
static void add_rows(struct findings_view *page, struct strbuf *text, const struct c2c_line *line)
{
	AUTO_STRBUF struct strbuf wrapped = { 0 };

	add_wrapped(&wrapped, strbuf_text(text), COLS);

	char *rest = arena_strdup(&page->arena, strbuf_text(&wrapped));

	for (bool is_first = true; rest; is_first = false)
		vector_push(&page->rows,
			    (struct text_row){ strsep(&rest, "\n"), line, is_first && line });
	text->length = 0;
}

static void fit_to_screen(struct view *view)
{
	struct findings_view *page = findings_of(view);
	const struct findings *findings = page->findings;
	AUTO_STRBUF struct strbuf text = { 0 };

	if (page->width == MIN(COLS, FINDING_WIDTH))
		return;
	page->width = MIN(COLS, FINDING_WIDTH);
	page->rows.count = 0;
	for (size_t i = 0; i < findings->list.count; i++) {
		c2c_add_finding(&text, findings, i, page->width);
		add_rows(page, &text, findings->list.items[i].line);
	}
	if (!findings->list.count)
		c2c_add_no_finding(&text, findings);
	c2c_add_findings_caveats(&text, findings);
	add_rows(page, &text, NULL);
}

static void add_title(struct view *view, struct strbuf *out)
{
	const struct findings *findings = findings_of(view)->findings;

	strbuf_addf(out, "Cache-line contention: %zu finding%s%s", findings->list.count,
		    findings->list.count == 1 ? "" : "s",
		    findings->c2c->is_estimate ? ", estimated from timer samples" : "");
	if (findings->c2c->is_inferred)
		strbuf_add_text(out, ", estimated without HITMs");
}

static size_t row_count(const struct view *view)
{
	return findings_of(view)->rows.count;
}

static enum style add_row(struct view *view, size_t place, struct strbuf *out)
{
	const struct text_row *row = &findings_of(view)->rows.items[place];

	strbuf_add_text(out, row->text);
	return row->is_headline ? STYLE_STRONG : STYLE_PLAIN;
}

static const struct c2c_line *selected_line(const struct view *view)
{
	return findings_of(view)->rows.items[view->cursor].line;
}

static void show_lines(struct view *view)
{
	const struct findings_view *page = findings_of(view);

	c2c_lines_show(view, page->findings, page->tables, selected_line(view));
}

static void show_offsets(struct view *view)
{
	if (selected_line(view))
		c2c_offsets_show(view, findings_of(view)->tables, selected_line(view));
}

static void show_totals(struct view *view)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	c2c_add_totals(&text, findings_of(view)->findings->c2c);
	dialog_show(view, "Totals", strbuf_text(&text));
}

static void step_finding(struct view *view, int step)
{
	const struct findings_view *page = findings_of(view);

	for (size_t place = view->cursor + (size_t)step; place < page->rows.count;
	     place += (size_t)step) {
		if (page->rows.items[place].is_headline) {
			view->top = view->cursor = place;
			return;
		}
	}
}

static const struct binding bindings[] = {
	{ "show the table of lines", { '\n' }, "lines", show_lines },
	{ "show the offsets of this finding's line", { 'd' }, "offsets", show_offsets },
	{ "go to the next finding", { '\t' }, "next", .act_with = step_finding, 1 },
	{ "go to the previous finding", { KEY_BTAB }, .act_with = step_finding, -1 },
	{ "show the totals", { 'i' }, "totals", show_totals },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { bindings },
	.add_title = add_title,
	.row_count = row_count,
	.add_row = add_row,
	.before_draw = fit_to_screen,
};

void browse_c2c(struct browser *browser, const struct findings *findings,
		const struct c2c_tables *tables)
{
	struct findings_view page = { { .ops = &ops }, findings, tables };

	view_run(&page.view, browser);
	vector_deinit(&page.rows);
	arena_deinit(&page.arena);
}
