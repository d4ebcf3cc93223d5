#include "ui/tui/screen.h"

#include "ui/tui/browser-state.h"
#include "ui/tui/help.h"
#include "util/base/text.h"
#include "util/callchain/short-names.h"

#define BAR_LINES 2 /* the title and the bottom line */
#define BORDER_LINES 2
#define BORDER_COLUMNS 4 /* with a space inside each edge */

int screen_box_width_limit(void)
{
	return MAX(COLS - BORDER_COLUMNS, 1);
}

static int box_height_limit(void)
{
	return MAX(LINES - BAR_LINES - BORDER_LINES, 1);
}

struct strip screen_draw_box(const char *title, int width, int height)
{
	AUTO_FREE char *label = xasprintf(" %s ", title);

	width = MIN(MAX(width, text_width(label)), screen_box_width_limit());
	height = MIN(height, box_height_limit());

	const int top = MAX((LINES - height) / 2 - 1, 0), bottom = top + height + 1;
	const int left = MAX((COLS - width - BORDER_COLUMNS) / 2, 0), right = left + width + 3;

	for (int y = top; y <= bottom; y++)
		draw_fill((struct strip){ y, left, width + BORDER_COLUMNS }, STYLE_PLAIN, ' ');
	mvhline_set(top, left, WACS_HLINE, right - left);
	mvhline_set(bottom, left, WACS_HLINE, right - left);
	mvvline_set(top, left, WACS_VLINE, bottom - top);
	mvvline_set(top, right, WACS_VLINE, bottom - top);
	mvadd_wch(top, left, WACS_ULCORNER);
	mvadd_wch(top, right, WACS_URCORNER);
	mvadd_wch(bottom, left, WACS_LLCORNER);
	mvadd_wch(bottom, right, WACS_LRCORNER);
	draw_text((struct strip){ top, left + 2, MIN(text_width(label), width) }, STYLE_STRONG,
		  label);
	return (struct strip){ top + 1, left + 2, width };
}

static void keep_cursor_in_sight(struct view *view, size_t count)
{
	const size_t height = (size_t)MAX(view->height, 1);

	view->cursor = MIN(view->cursor, count ? count - 1 : 0);
	view->top = MIN(view->top, view->cursor);
	if (view->cursor >= view->top + height)
		view->top = view->cursor - height + 1;
	view->top = MIN(view->top, count > height ? count - height : 0);
}

/* Only in the last column, so that no other one moves. Scrolling sideways shows it whole. */
static void shorten_name(struct view *view, size_t row, struct strbuf *text)
{
	const int excess = text_width(strbuf_text(text)) - view->first_row.width;
	const char *name = excess > 0 && !view->skip ? view->ops->name_in_row(view, row) : NULL;
	const char *place = name ? strstr(text->bytes, name) : NULL;

	if (!place || strstr(place, "  "))
		return;

	AUTO_FREE char *rest = xstrdup(place + strlen(name));

	text->length = (size_t)(place - text->bytes);
	name_add_shortened(text, name, text_width(name) - excess);
	strbuf_add_text(text, rest);
}

static void draw_rows(struct view *view)
{
	const size_t count = view->ops->row_count(view);
	AUTO_STRBUF struct strbuf text = { 0 };
	struct strip strip = view->first_row;

	keep_cursor_in_sight(view, count);
	for (size_t row = view->top; row < count && strip.y < view->first_row.y + view->height;
	     row++, strip.y++) {
		if (view->ops->draw_row) {
			view->ops->draw_row(view, row, strip);
			continue;
		}
		text.length = 0;

		const enum style style = view->ops->add_row(view, row, &text);
		const bool selected = row == view->cursor && !view->has_no_cursor;

		if (view->ops->name_in_row)
			shorten_name(view, row, &text);
		draw_row(strip, selected ? STYLE_SELECTED : style, strbuf_text(&text), view->skip,
			 strbuf_text(&view->pattern));
	}
	if (!count && view->height > 0)
		draw_text(strip, STYLE_FAINT, "Nothing to show");
}

/* Returns the number of lines taken, above the bottom line. */
static int draw_details(struct view *view)
{
	AUTO_STRBUF struct strbuf text = { 0 }, wrapped = { 0 };
	int height = 0;

	if (view->ops->add_details)
		view->ops->add_details(view, &text);
	add_wrapped(&wrapped, strbuf_text(&text), COLS);
	for (size_t i = 0; i < wrapped.length; i++)
		height += wrapped.bytes[i] == '\n';

	/* They may also have the lines that the rows do not need. */
	const int spare = LINES - BAR_LINES - 2 - (int)MIN(view->ops->row_count(view), INT16_MAX);
	const int shown = MIN(height, MAX(LINES / 2, spare));
	const char *rest = strbuf_text(&wrapped);

	if (!shown)
		return 0;
	style_use(STYLE_FAINT);
	mvhline_set(LINES - 2 - shown, 0, WACS_HLINE, COLS);
	for (int y = LINES - 1 - shown; y < LINES - 1 && text_next_item(&rest, '\n', &text); y++) {
		const bool is_cut = y == LINES - 2 && shown < height;

		draw_text((struct strip){ y, 0, COLS }, STYLE_PLAIN,
			  is_cut ? ".." : strbuf_text(&text));
	}
	return shown + 1;
}

static void place_full_screen(struct view *view, const char *title)
{
	AUTO_STRBUF struct strbuf heading = { 0 }, line = { 0 };

	erase();
	draw_text((struct strip){ 0, 0, COLS }, STYLE_BAR, title);
	view->first_row = (struct strip){ 1, 0, COLS };
	if (view->browser->live) {
		view->browser->live->add_status(view, &line);
		draw_text(view->first_row, STYLE_PLAIN, strbuf_text(&line));
		view->first_row.y++;
	}
	if (view->ops->add_heading)
		view->ops->add_heading(view, &heading);
	for (const char *rest = strbuf_text(&heading); rest && *rest; view->first_row.y++) {
		text_next_item(&rest, '\n', &line);
		while (line.length && line.bytes[line.length - 1] == ' ')
			line.length--;
		draw_row(view->first_row, STYLE_STRONG, strbuf_text(&line), view->skip, "");
	}
	view->height = LINES - 1 - draw_details(view) - view->first_row.y;
	view->height = MAX(view->height, 0);
}

static void place_popup(struct view *view, const char *title)
{
	view->height = (int)MIN(view->ops->row_count(view), (size_t)box_height_limit());
	view->first_row = screen_draw_box(title, view->popup_width, view->height);
}

/* On the left a message or the main keys; on the right what needs attention, and the position. */
static void draw_bottom_line(struct view *view)
{
	AUTO_STRBUF struct strbuf left = { 0 }, right = { 0 }, ignored = { 0 };
	const struct strip line = { LINES - 1, 0, COLS };
	const size_t warnings = browser_add_warnings(view->browser, &ignored);
	const size_t count = view->ops->row_count(view);

	if (warnings)
		strbuf_addf(&right, "  ! %zu warning%s", warnings, warnings == 1 ? "" : "s");
	if (view->height > 0 && count > (size_t)view->height)
		strbuf_addf(&right, "  %zu/%zu",
			    view->has_no_cursor ? view->top + (size_t)view->height
						: view->cursor + 1,
			    count);

	const int room = MAX(COLS - (int)right.length, 0);

	if (view->browser->message.length)
		strbuf_add_text(&left, strbuf_text(&view->browser->message));
	else
		help_add_hints(view, room, &left);
	draw_text(strip_part(line, 0, room), STYLE_BAR, strbuf_text(&left));
	draw_text(strip_part(line, room, COLS), STYLE_BAR, strbuf_text(&right));
}

void screen_draw(struct view *view)
{
	AUTO_STRBUF struct strbuf title = { 0 };

	if (view->ops->before_draw)
		view->ops->before_draw(view);
	view->ops->add_title(view, &title);
	if (view->popup_width) {
		screen_draw(view->parent);
		place_popup(view, strbuf_text(&title));
	} else {
		place_full_screen(view, strbuf_text(&title));
	}
	draw_rows(view);
	draw_bottom_line(view);
}
