#include "ui/tui/common-keys.h"

#include "ui/tui/browser-state.h"
#include "ui/tui/dialog.h"
#include "ui/tui/help.h"
#include "util/base/text.h"

#define SIDEWAYS_COLUMNS 16

static void scroll_by(struct view *view, ptrdiff_t distance)
{
	view->top = view_row_after(view, view->top, distance);
	view->cursor =
		view->has_no_cursor ? view->top : view_row_after(view, view->cursor, distance);
}

static void move_rows(struct view *view, int rows)
{
	if (view->has_no_cursor)
		scroll_by(view, rows);
	else
		view->cursor = view_row_after(view, view->cursor, rows);
}

static void move_half_pages(struct view *view, int halves)
{
	scroll_by(view, (ptrdiff_t)halves * MAX(view->height, 2) / 2);
}

static int widest_visible_row(struct view *view)
{
	const size_t end = MIN(view->top + (size_t)view->height, view->ops->row_count(view));
	AUTO_STRBUF struct strbuf text = { 0 };
	int widest = 0;

	for (size_t row = view->top; row < end; row++) {
		text.length = 0;
		view->ops->add_row(view, row, &text);
		widest = MAX(widest, text_width(strbuf_text(&text)));
	}
	return widest;
}

static void move_sideways(struct view *view, int columns)
{
	const int most = widest_visible_row(view) - view->first_row.width;

	view->skip = MAX(MIN(view->skip + columns, most), 0);
}

static bool find_row(struct view *view, int step)
{
	const size_t count = view->ops->row_count(view);
	AUTO_STRBUF struct strbuf text = { 0 };

	for (size_t tried = 0; tried < count && view_goes_on(view, "Searching", tried, count);
	     tried++) {
		const size_t distance = step < 0 ? count - 1 - tried : tried + (size_t)step;
		const size_t row = (view->cursor + distance) % count;

		text.length = 0;
		view->ops->add_row(view, row, &text);
		if (view_matches(view, strbuf_text(&text))) {
			view_select(view, row);
			return true;
		}
	}
	return false;
}

static void find(struct view *view, int step)
{
	if (!view->pattern.length)
		view_say(view, "Nothing to look for: press / first");
	else if (!(view->ops->find ? view->ops->find : find_row)(view, step) &&
		 !view->browser->is_interrupted)
		view_say(view, "Not found: %s", strbuf_text(&view->pattern));
}

static void set_pattern(struct view *view, const char *pattern)
{
	view->pattern.length = 0;
	strbuf_add_text(&view->pattern, pattern);
	if (view->ops->pattern_changed)
		view->ops->pattern_changed(view);
	if (view->pattern.length)
		find(view, 0);
}

static void search(struct view *view)
{
	AUTO_STRBUF struct strbuf pattern = { 0 };

	if (dialog_ask(view, "Search: ", &pattern))
		set_pattern(view, strbuf_text(&pattern));
}

static void show_help(struct view *view)
{
	AUTO_STRBUF struct strbuf keys = { 0 };

	help_add_keys(view, &keys);
	dialog_show(view, "Keys", strbuf_text(&keys));
}

static void show_warnings(struct view *view)
{
	AUTO_STRBUF struct strbuf warnings = { 0 };

	if (browser_add_warnings(view->browser, &warnings))
		dialog_show(view, "Warnings", strbuf_text(&warnings));
	else
		view_say(view, "No warnings");
}

static void go_back(struct view *view)
{
	if (view->pattern.length)
		set_pattern(view, "");
	else if (view->ops->zoom_out && view->ops->zoom_out(view))
		return;
	else if (view->parent)
		view->closed = true;
	else
		view_say(view, "Press q to quit");
}

static void leave(struct view *view, int everything)
{
	view->closed = true;
	view->browser->quitting = everything;
}

const struct binding common_keys[] = {
	{ "search; case counts if you type a capital", { '/' }, "search", search },
	{ "go to the next match", { 'n' }, .act_with = find, 1 },
	{ "go to the previous match", { 'N' }, .act_with = find, -1 },
	{ "move down", { KEY_DOWN, 'j' }, .act_with = move_rows, 1 },
	{ "move up", { KEY_UP, 'k' }, .act_with = move_rows, -1 },
	{ "scroll right", { KEY_RIGHT, 'l' }, .act_with = move_sideways, SIDEWAYS_COLUMNS },
	{ "scroll left", { KEY_LEFT, 'h' }, .act_with = move_sideways, -SIDEWAYS_COLUMNS },
	{ "a page down", { KEY_NPAGE, ' ', KEY_CONTROL('f') }, .act_with = move_half_pages, 2 },
	{ "a page up", { KEY_PPAGE, KEY_CONTROL('b') }, .act_with = move_half_pages, -2 },
	{ "half a page down", { KEY_CONTROL('d') }, .act_with = move_half_pages, 1 },
	{ "half a page up", { KEY_CONTROL('u') }, .act_with = move_half_pages, -1 },
	{ "go to the first row", { KEY_HOME, 'g' }, .act_with = move_rows, -INT32_MAX },
	{ "go to the last row", { KEY_END, 'G' }, .act_with = move_rows, INT32_MAX },
	{ "show the warnings about this recording", { '!' }, .act = show_warnings },
	{ "list the keys", { '?', KEY_F(1) }, .act = show_help },
	{ "end the search, or zoom out, or go back", { KEY_ESCAPE }, .act = go_back },
	{ "leave this view; from the first one, quit", { 'q' }, "leave", .act_with = leave, false },
	{ "quit", { 'Q' }, .act_with = leave, true },
	{ 0 }
};
