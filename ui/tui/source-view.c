#include "ui/tui/source-view.h"

#include "ui/tui/view-loop.h"
#include "util/base/text.h"
#include "util/report/hot-lines.h"

struct source_view {
	struct view view;
	struct hot_lines hot;
	uint64_t whole; /* the period that is 100% */
	int place_width;
};

static struct source_view *source_of(const struct view *view)
{
	return CONTAINER_OF(view, struct source_view, view);
}

static void add_title(struct view *view, struct strbuf *out)
{
	strbuf_addf(out, "Hot lines of %s", symbol_name(source_of(view)->hot.symbol));
}

static void add_heading(struct view *view, struct strbuf *out)
{
	strbuf_addf(out, "%8s %8s  %-*s  %s", "Children", "Self", source_of(view)->place_width,
		    "Line", "Source, as it is on disk now");
}

static size_t row_count(const struct view *view)
{
	return source_of(view)->hot.lines.count;
}

static enum style add_row(struct view *view, size_t row, struct strbuf *out)
{
	const struct source_view *source = source_of(view);
	const struct hot_line *line = source->hot.lines.items[row];
	const double self = percent_of(line->self, source->whole);

	strbuf_addf(out, "%7.2f%% %7.2f%%  %s", percent_of(line->total, source->whole), self,
		    line->place);
	strbuf_repeat(out, ' ', source->place_width - text_width(line->place) + 2);
	strbuf_add_text(out, line->text ? line->text : "");
	return style_of_percent(self);
}

static void add_details(struct view *view, struct strbuf *out)
{
	const struct source_view *source = source_of(view);

	if (!source->hot.lines.count)
		return;

	const struct source_line *at = &source->hot.lines.items[view->cursor]->source;

	if (at->file)
		strbuf_addf(out, "%s:%" PRIu32, at->file, at->line);
	else
		strbuf_addf(out, "No debug info for %s: this is an offset in the function",
			    source->hot.symbol->dso->short_name);
}

static const struct view_ops ops = {
	.add_title = add_title,
	.add_heading = add_heading,
	.row_count = row_count,
	.add_row = add_row,
	.add_details = add_details,
};

void source_view_show(struct view *parent, const struct report_page *page,
		      const struct symbol *symbol)
{
	struct source_view source = { { .ops = &ops },
				      .whole = page->table->totals[0],
				      .place_width = 4 };

	hot_lines_init(&source.hot, page->report, page->table, symbol);
	vector_for_each(line, &source.hot.lines)
		source.place_width = MAX(source.place_width, text_width((*line)->place));
	view_run(&source.view, parent->browser);
	hot_lines_deinit(&source.hot);
}
