/* The report view's passing from one profile to a later one. */
#include "ui/tui/outline-shape.h"
#include "ui/tui/report-rows.h"

static void add_row_name(const struct outline *outline, const struct outline_row *row,
			 struct strbuf *out)
{
	const struct report_page *page = report_view_of(&outline->view)->page;
	const struct report_entry *entry = row->item;

	if (is_call_row(row)) {
		call_add_name(out, ((const struct call_node *)row->item)->call);
		return;
	}

	const struct hists *hists = entry->above ? entry->above->below : &page->table->hists;

	for (size_t i = 0; i < hists->key_count; i++)
		sort_key_add_text(hists->keys[i], &entry->hist, out);
}

void report_view_renew(struct view *view, struct report_page *page)
{
	struct report_view *report = report_view_of(view);
	CLEANUP(outline_shape_deinit) struct outline_shape shape = { add_row_name };

	outline_shape_take(&shape, &report->outline);
	report_page_destroy(report->page);
	if (report->unzoomed)
		report_page_destroy(TAKE(report->unzoomed));
	report->page = page;
	report->profile = page->report->profile;
	report_rows_reset(view);
	outline_shape_apply(&shape, &report->outline);
}
