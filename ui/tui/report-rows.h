/* The report view's state and rows, for the files that hold its keys. */
#pragma once

#include "ui/tui/report-page.h"

#define ROW_ENTRY ROW_OTHER

struct report_view {
	struct outline outline;
	const struct profile *profile;
	struct report_page *page;
	struct report_page *unzoomed; /* kept while only the zoom changes, to go back at once */
	bool thread_zoom_is_last;
};

static inline struct report_view *report_view_of(const struct view *view)
{
	return CONTAINER_OF(view, struct report_view, outline.view);
}

static inline struct report_choice report_view_choice(const struct view *view)
{
	return report_view_of(view)->page->choice;
}

/* Shows another page, or says why not. `keep_selection` suits one with the same kind of entries. */
void report_view_choose(struct view *view, const struct report_choice *choice, bool keep_selection);
void report_view_zoom(struct view *view, struct zoom zoom);

/* Shows a page of a later profile instead, with the same rows open and selected. */
void report_view_renew(struct view *view, struct report_page *page);

/* Starts again from the page's entries, or those of them that match the search, if any do. */
void report_rows_reset(struct view *view);

/* For a new search. It leaves the rows alone unless other entries are now to be shown. */
void report_rows_narrow(struct view *view);
void report_rows_add_children(struct outline *outline, const struct outline_row *row,
			      struct outline_rows *children);

void report_rows_fit(struct view *view);
void report_rows_add_title(struct view *view, struct strbuf *out);
void report_rows_add_heading(struct view *view, struct strbuf *out);
enum style report_rows_add_row(struct view *view, size_t place, struct strbuf *out);
const char *report_rows_name(struct view *view, size_t place);
/* The zoom, the limit and the sort keys, on one line. */
void report_rows_add_choices(const struct report_page *page, struct strbuf *out);
void report_rows_add_details(struct view *view, struct strbuf *out);

/* The entry that the selected row is, or belongs to. NULL if there are no rows. */
const struct report_entry *report_rows_selected_entry(const struct report_view *report);

/* The call that the selected row stands for. NULL if it is an entry not sorted by `key`. */
const struct call *report_rows_selected_call(const struct report_view *report, const char *key);
