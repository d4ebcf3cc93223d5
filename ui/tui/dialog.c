#include "ui/tui/dialog.h"

#include "ui/tui/browser-state.h"
#include "ui/tui/screen.h"
#include "ui/tui/view-loop.h"
#include "util/base/text.h"

#include <limits.h>
#include <wchar.h>

#define KEY_DELETE 127

struct box {
	struct view view;
	const char *title;
	VECTOR(const char *) lines;
	bool accepted;
};

static void add_title(struct view *view, struct strbuf *out)
{
	strbuf_add_text(out, CONTAINER_OF(view, struct box, view)->title);
}

static size_t row_count(const struct view *view)
{
	return CONTAINER_OF(view, struct box, view)->lines.count;
}

static enum style add_row(struct view *view, size_t row, struct strbuf *out)
{
	strbuf_add_text(out, CONTAINER_OF(view, struct box, view)->lines.items[row]);
	return STYLE_PLAIN;
}

static void accept(struct view *view)
{
	CONTAINER_OF(view, struct box, view)->accepted = true;
	view->closed = true;
}

static const struct binding text_bindings[] = { { "close", { 'q', '\n', '?' }, "close", accept },
						{ 0 } };

static const struct binding menu_bindings[] = { { "choose", { '\n' }, "choose", accept }, { 0 } };

static const struct view_ops text_ops = { { text_bindings }, add_title, row_count, add_row };
static const struct view_ops menu_ops = { { menu_bindings }, add_title, row_count, add_row };

static void run_box(struct box *box, struct view *parent, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);

	box->view.popup_width = 1;
	for (char *rest = copy; rest && *rest;) {
		const char *line = strsep(&rest, "\n");

		vector_push(&box->lines, line);
		box->view.popup_width = MAX(box->view.popup_width, text_width(line));
	}
	view_run(&box->view, parent->browser);
	vector_deinit(&box->lines);
}

void dialog_show(struct view *parent, const char *title, const char *text)
{
	struct box box = { { .ops = &text_ops, .has_no_cursor = true }, title };
	AUTO_STRBUF struct strbuf wrapped = { 0 };

	add_wrapped(&wrapped, text, screen_box_width_limit());
	run_box(&box, parent, strbuf_text(&wrapped));
}

bool dialog_choose(struct view *parent, const char *title, const char *choices, size_t *choice)
{
	struct box box = { { .ops = &menu_ops, .cursor = *choice }, title };

	run_box(&box, parent, choices);
	*choice = box.view.cursor;
	return box.accepted;
}

static void remove_last_character(struct strbuf *text)
{
	while (text->length && (text->bytes[--text->length] & 0xc0) == 0x80)
		continue;
}

static void add_character(struct strbuf *text, wchar_t character)
{
	char bytes[MB_LEN_MAX];

	if (wcwidth(character) >= 0)
		strbuf_add(text, bytes, wcrtomb(bytes, character, &(mbstate_t){ 0 }));
}

static void edit(struct strbuf *text, int key)
{
	if (key == KEY_BACKSPACE || key == KEY_DELETE || key == '\b')
		remove_last_character(text);
	else if (key == KEY_CONTROL('u'))
		text->length = 0;
	else if (key >= KEY_WIDE_BASE)
		add_character(text, key - KEY_WIDE_BASE);
	else if (key >= ' ' && key < KEY_DELETE)
		add_character(text, key);
}

static void draw_question(struct view *parent, const char *question, const char *answer)
{
	AUTO_FREE char *line = xasprintf("%s%s", question, answer);
	const int width = text_width(line), skip = MAX(width + 1 - COLS, 0);

	screen_draw(parent);
	draw_row((struct strip){ LINES - 1, 0, COLS }, STYLE_PLAIN, line, skip, "");
	move(LINES - 1, width - skip);
	refresh();
}

bool dialog_ask(struct view *parent, const char *question, struct strbuf *answer)
{
	int key = KEY_NONE;

	curs_set(1);
	while (key != '\n' && key != KEY_ESCAPE && !parent->browser->quitting) {
		if (key != KEY_UPDATE)
			edit(answer, key);
		draw_question(parent, question, strbuf_text(answer));
		key = browser_next_key(parent->browser);
	}
	curs_set(0);
	return key == '\n';
}
