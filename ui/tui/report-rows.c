#include "ui/tui/report-rows.h"

#include "ui/report/typing.h"
#include "ui/tui/browser-state.h"
#include "util/base/text.h"

#define MARKER "  "

static bool matches(struct report_view *report, const struct report_entry *entry)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	report_add_entry(&text, &report->page->columns, entry);
	if (view_matches(&report->outline.view, strbuf_text(&text)))
		return true;
	for (size_t i = 0; entry->below && i < entry->below->entries.count; i++) {
		if (matches(report, report_entry_of(entry->below->entries.items[i])))
			return true;
	}
	return false;
}

static void add_entries(struct report_view *report, const struct hists *hists, bool only_matches,
			struct outline_rows *out)
{
	const struct report_page *page = report->page;
	const size_t count = hists == &page->table->hists
				     ? report_entry_count(page->report, page->table)
				     : hists->entries.count;

	for (size_t i = 0; i < count; i++) {
		struct report_entry *entry = report_entry_of(hists->entries.items[i]);

		/* Some of the matches would pass for all of them. */
		if (only_matches && !view_goes_on(&report->outline.view, "Searching", i, count)) {
			out->list.count = report->outline.view.pattern.length = 0;
			return;
		}
		if (report_shows(page->report, page->table, entry) &&
		    (!only_matches || matches(report, entry)))
			vector_push(&out->list, (struct outline_row){
							entry, .kind = ROW_ENTRY,
							.can_open = entry->below ||
								    report_page_has_trees(page) });
	}
}

/* Where nothing matches, as for a name that is only in call trees, every entry stays. */
static void add_matching_entries(struct report_view *report, const struct hists *hists,
				 struct outline_rows *out)
{
	if (report->outline.view.pattern.length)
		add_entries(report, hists, true, out);
	if (!out->list.count)
		add_entries(report, hists, false, out);
}

void report_rows_reset(struct view *view)
{
	struct report_view *report = report_view_of(view);

	report->outline.rows.list.count = view->cursor = 0;
	add_matching_entries(report, &report->page->table->hists, &report->outline.rows);
}

void report_rows_narrow(struct view *view)
{
	struct report_view *report = report_view_of(view);
	const struct report_entry *selected = report_rows_selected_entry(report);
	AUTO_VECTOR struct outline_rows wanted = { 0 };
	size_t same = 0, shown = 0;

	add_matching_entries(report, &report->page->table->hists, &wanted);
	vector_for_each(row, &report->outline.rows.list) {
		if (!row->level) {
			same += shown < wanted.list.count &&
				wanted.list.items[shown].item == row->item;
			shown++;
		}
	}
	if (same == shown && same == wanted.list.count)
		return;
	report->outline.rows.list.count = view->cursor = 0;
	vector_for_each(row, &wanted.list)
		vector_push(&report->outline.rows.list, *row);
	vector_for_each(row, &wanted.list) {
		if (row->item == selected && !view->pattern.length)
			view_select(view, (size_t)(row - wanted.list.items));
	}
}

void report_rows_add_children(struct outline *outline, const struct outline_row *row,
			      struct outline_rows *children)
{
	struct report_view *report = report_view_of(&outline->view);
	struct report_page *page = report->page;
	const struct report_entry *entry = row->item;

	if (is_call_row(row))
		call_rows_add_children(&page->calls, row, children);
	else if (entry->below)
		add_matching_entries(report, entry->below, children);
	else
		call_rows_add_roots(&page->calls, report_page_tree(page, entry), children);
}

void report_rows_fit(struct view *view)
{
	report_page_fit(report_view_of(view)->page, COLS - (int)strlen(MARKER));
}

void report_rows_add_title(struct view *view, struct strbuf *out)
{
	const struct report_page *page = report_view_of(view)->page;

	report_add_title(out, page->report, page->table, ", ");
	if (page->table->typing.total)
		typing_add_gist(out, &page->table->typing);
}

void report_rows_add_heading(struct view *view, struct strbuf *out)
{
	strbuf_add_text(out, MARKER);
	report_add_heading(out, &report_view_of(view)->page->fitted);
}

enum style report_rows_add_row(struct view *view, size_t place, struct strbuf *out)
{
	struct report_view *report = report_view_of(view);
	struct report_page *page = report->page;
	const struct outline_row *row = &report->outline.rows.list.items[place];

	if (is_call_row(row)) {
		call_rows_add_text(&page->calls, &report->outline, place, out);
		return STYLE_PLAIN;
	}

	const struct report_entry *entry = row->item;

	outline_add_marker(row, out);
	report_add_entry(out, &page->fitted, entry);
	return style_of_percent(percent_of(entry->hist.weight.period, page->table->totals[0]));
}

static const char *direction_of_trees(const struct layout *layout)
{
	if (layout->call_graph.order != CALL_ORDER_CALLER)
		return "callers";
	return layout->children ? "callees" : "callers, outermost first";
}

void report_rows_add_choices(const struct report_page *page, struct strbuf *out)
{
	const struct zoom *zoom = &page->choice.zoom;

	if (zoom->thread)
		strbuf_addf(out, "Thread: %s (%d).  ", zoom->thread->comm->text, zoom->thread->tid);
	if (zoom->dso)
		strbuf_addf(out, "Binary: %s.  ", zoom->dso->short_name);
	if (page->choice.options.percent_limit > 0)
		strbuf_addf(out, "Limit: %g%%.  ", page->choice.options.percent_limit);
	strbuf_add_text(out, "Sort: ");
	vector_for_each(key, &page->table->keys.list)
		strbuf_addf(out, "%s%s", key == page->table->keys.list.items ? "" : ",",
			    (*key)->name);
	strbuf_add_char(out, '.');
	if (report_page_has_trees(page))
		strbuf_addf(out, "  Trees: %s.", direction_of_trees(&page->layout));
}

/* A name that the screen cuts short is given in full. */
void report_rows_add_details(struct view *view, struct strbuf *out)
{
	const struct report_view *report = report_view_of(view);
	const char *name =
		outline_selected(&report->outline) ? report_rows_name(view, view->cursor) : NULL;
	AUTO_STRBUF struct strbuf row = { 0 };

	report_rows_add_choices(report->page, out);
	strbuf_add_char(out, '\n');
	if (!name)
		return;
	report_rows_add_row(view, view->cursor, &row);
	if (text_width(strbuf_text(&row)) > COLS || !strstr(row.bytes, name))
		strbuf_add_text(out, name);
}

const struct report_entry *report_rows_selected_entry(const struct report_view *report)
{
	const struct outline *outline = &report->outline;
	size_t place = outline->view.cursor;

	if (!outline_selected(outline))
		return NULL;
	while (is_call_row(&outline->rows.list.items[place]))
		place = outline_parent(outline, place);
	return outline->rows.list.items[place].item;
}

static const struct call *call_of(const struct report_view *report, const struct outline_row *row,
				  const char *key)
{
	if (is_call_row(row))
		return ((const struct call_node *)row->item)->call;
	for (const struct report_entry *entry = row->item; entry; entry = entry->above) {
		const struct hists *hists =
			entry->above ? entry->above->below : &report->page->table->hists;

		for (size_t i = 0; i < hists->key_count; i++) {
			if (text_equal(hists->keys[i]->name, key))
				return &entry->hist.point.call;
		}
	}
	return NULL;
}

const struct call *report_rows_selected_call(const struct report_view *report, const char *key)
{
	const struct outline_row *row = outline_selected(&report->outline);

	return row ? call_of(report, row, key) : NULL;
}

const char *report_rows_name(struct view *view, size_t place)
{
	const struct report_view *report = report_view_of(view);
	const struct call *call =
		call_of(report, &report->outline.rows.list.items[place], "symbol");

	return call && call->symbol ? symbol_name(call->symbol) : NULL;
}

/* Selects the top-level entry that the point falls in now. */
static bool select_point(struct report_view *report, const struct hist_point *point)
{
	vector_for_each(row, &report->outline.rows.list) {
		const struct report_entry *entry = row->item;

		if (!hists_compare(&report->page->table->hists, &entry->hist.point, point)) {
			view_select(&report->outline.view,
				    (size_t)(row - report->outline.rows.list.items));
			return true;
		}
	}
	return false;
}

/* Returns the page that was shown until now. */
static struct report_page *turn_to(struct view *view, struct report_page *page, bool keep_selection)
{
	struct report_view *report = report_view_of(view);
	const struct report_entry *entry = report_rows_selected_entry(report);
	const struct outline_row *row = outline_selected(&report->outline);
	const bool was_open = row && (row->is_open || row->level);
	struct report_page *old = report->page;

	report->page = page;
	report_rows_reset(view);
	if (keep_selection && entry && select_point(report, &entry->hist.point) && was_open)
		outline_open(&report->outline, view->cursor);
	return old;
}

void report_view_choose(struct view *view, const struct report_choice *choice, bool keep_selection)
{
	struct report_view *report = report_view_of(view);
	struct report_page *page;

	if (!view_succeeded(view, report_page_create(report->profile, choice, &page)))
		return;
	report_page_destroy(turn_to(view, page, keep_selection));
	if (report->unzoomed)
		report_page_destroy(TAKE(report->unzoomed));
}

static bool is_zoomed(const struct zoom *zoom)
{
	return zoom->thread || zoom->dso;
}

void report_view_zoom(struct view *view, struct zoom zoom)
{
	struct report_view *report = report_view_of(view);
	struct report_choice choice = report_view_choice(view);
	struct report_page *page = is_zoomed(&zoom) ? NULL : TAKE(report->unzoomed);

	choice.zoom = zoom;
	if (!page && !view_succeeded(view, report_page_create(report->profile, &choice, &page)))
		return;

	struct report_page *old = turn_to(view, page, true);

	if (is_zoomed(&old->choice.zoom))
		report_page_destroy(old);
	else
		report->unzoomed = old;
}
