#include "ui/tui/browser-state.h"
#include "ui/tui/dialog.h"
#include "ui/tui/help.h"
#include "ui/tui/layout.h"
#include "util/base/text.h"

#define WHEEL_ROWS 3
#define SIDEWAYS_COLUMNS 16

void view_say(struct view *view, const char *format, ...)
{
	view->browser->message.length = 0;
	STRBUF_ADD_VARARGS(&view->browser->message, format);
}

bool view_succeeded(struct view *view, struct error *error)
{
	if (!error)
		return true;

	AUTO_FREE char *message = error_message(error);

	view_say(view, "%s", message);
	error_free(error);
	return false;
}

static size_t row_after(const struct view *view, size_t row, ptrdiff_t distance)
{
	const ptrdiff_t last = (ptrdiff_t)view->ops->row_count(view) - 1;

	return (size_t)MAX(MIN((ptrdiff_t)row + distance, last), 0);
}

void view_select(struct view *view, size_t row)
{
	view->cursor = row;
	if (row < view->top || row >= view->top + (size_t)view->height)
		view->top = row_after(view, row, -view->height / 2);
}

static void scroll_by(struct view *view, ptrdiff_t distance)
{
	view->top = row_after(view, view->top, distance);
	view->cursor = view->has_no_cursor ? view->top : row_after(view, view->cursor, distance);
}

static void move_rows(struct view *view, int rows)
{
	if (view->has_no_cursor)
		scroll_by(view, rows);
	else
		view->cursor = row_after(view, view->cursor, rows);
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

bool view_matches(struct view *view, const char *text)
{
	return pattern_find(strbuf_text(&view->pattern), text);
}

static bool find_row(struct view *view, int step)
{
	const size_t count = view->ops->row_count(view);
	AUTO_STRBUF struct strbuf text = { 0 };

	for (size_t tried = 0; tried < count; tried++) {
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
	else if (!(view->ops->find ? view->ops->find : find_row)(view, step))
		view_say(view, "Not found: %s", strbuf_text(&view->pattern));
}

static void set_pattern(struct view *view, const char *pattern)
{
	view->pattern.length = 0;
	strbuf_add_text(&view->pattern, pattern);
	if (view->ops->pattern_changed)
		view->ops->pattern_changed(view);
	if (*pattern)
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

static const struct binding core_bindings[] = {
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

void view_for_each_binding(const struct view *view,
			   bool (*visit)(void *context, const struct binding *binding),
			   void *context)
{
	const struct binding *const tables[] = { view->ops->bindings[0], view->ops->bindings[1],
						 core_bindings };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct binding *binding = tables[i]; binding && binding->help;
		     binding++) {
			if (!visit(context, binding))
				return;
		}
	}
}

struct key_press {
	struct view *view;
	int key;
};

static bool act_if_bound(void *context, const struct binding *binding)
{
	const struct key_press *press = context;

	for (size_t i = 0; i < ARRAY_SIZE(binding->keys) && binding->keys[i]; i++) {
		if (binding->keys[i] == press->key) {
			if (binding->act)
				binding->act(press->view);
			else
				binding->act_with(press->view, binding->argument);
			return false;
		}
	}
	return true;
}

static void press(struct view *view, int key)
{
	view_for_each_binding(view, act_if_bound, &(struct key_press){ view, key });
}

static void click(struct view *view, int line, int column)
{
	const size_t row = view->top + (size_t)line;
	const bool is_inside =
		line >= 0 && line < view->height && column >= 0 && column < view->first_row.width;

	if (!is_inside)
		view->closed = view->popup_width;
	else if (row >= view->ops->row_count(view))
		return;
	else if (view->ops->click)
		view->ops->click(view, row, column);
	else if (row == view->cursor)
		press(view, '\n');
	else
		view->cursor = row;
}

static void turn_wheel(struct view *view, int key)
{
	for (int i = 0; i < WHEEL_ROWS; i++)
		press(view, key);
}

static void use_mouse(struct view *view)
{
	MEVENT events[8];
	size_t count = 0;

	/* One KEY_MOUSE stands for all the events that came together, and the newest comes first.
	 */
	while (count < ARRAY_SIZE(events) && getmouse(&events[count]) == OK)
		count++;
	while (count--) {
		const MEVENT *event = &events[count];

		if (event->bstate & BUTTON4_PRESSED)
			turn_wheel(view, KEY_UP);
		else if (event->bstate & BUTTON5_PRESSED)
			turn_wheel(view, KEY_DOWN);
		else if (event->bstate & BUTTON1_PRESSED)
			click(view, event->y - view->first_row.y, event->x - view->first_row.x);
	}
}

void view_run(struct view *view, struct browser *browser)
{
	view->browser = browser;
	view->parent = browser->view;
	browser->view = view;
	while (!view->closed && !browser->quitting) {
		layout_draw(view);
		refresh();

		const int key = browser_next_key(browser);

		if (key != KEY_RESIZE)
			browser->message.length = 0;
		if (key == KEY_MOUSE)
			use_mouse(view);
		else if (key == KEY_CONTROL('l'))
			clearok(curscr, true);
		else
			press(view, key);
	}
	browser->view = view->parent;
	strbuf_deinit(&view->pattern);
}
