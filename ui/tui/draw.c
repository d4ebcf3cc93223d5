#include "ui/tui/draw.h"

#include "util/base/alloc.h"
#include "util/base/text.h"

#include <curses.h>

#define CUT_MARK ".."
#define CUT_MARK_WIDTH 2
#define NARROWEST_LABELLED_BOX 2

struct strip strip_part(struct strip strip, int offset, int width)
{
	return (struct strip){ strip.y, strip.x + offset, MIN(width, strip.width - offset) };
}

void draw_fill(struct strip strip, enum style style, char character)
{
	style_use(style);
	for (int column = 0; column < strip.width; column++)
		mvaddch(strip.y, strip.x + column, (chtype)character);
}

static int width_of_prefix(const char *text, size_t size)
{
	AUTO_FREE char *prefix = xstrndup(text, size);

	return text_width(prefix);
}

/* Draws as much as fits of `size` bytes that start at column `start`, which may be negative. */
static void put(struct strip strip, int start, const char *text, size_t size)
{
	while (start < 0 && size) {
		size_t hidden = text_fit(text, -start);

		hidden = MIN(hidden ? hidden : text_fit(text, WIDEST_CHARACTER), size);
		start += width_of_prefix(text, hidden);
		text += hidden;
		size -= hidden;
	}
	if (size && start < strip.width)
		mvaddnstr(strip.y, strip.x + start, text,
			  (int)MIN(size, text_fit(text, strip.width - start)));
}

static void mark_matches(struct strip strip, const char *text, int skip, const char *pattern)
{
	const size_t size = strlen(pattern);

	style_use(STYLE_MATCH);
	for (const char *match = text; (match = pattern_find(pattern, match)); match += size) {
		const int start = width_of_prefix(text, (size_t)(match - text)) - skip;

		if (start >= strip.width)
			break;
		put(strip, start, match, size);
	}
}

void draw_row(struct strip strip, enum style style, const char *text, int skip, const char *pattern)
{
	draw_fill(strip, style, ' ');
	if (text_width(text) - skip > strip.width && strip.width > 2 * CUT_MARK_WIDTH) {
		strip.width -= CUT_MARK_WIDTH;
		mvaddstr(strip.y, strip.x + strip.width, CUT_MARK);
	}
	put(strip, -skip, text, strlen(text));
	mark_matches(strip, text, skip, pattern);
}

void draw_text(struct strip strip, enum style style, const char *text)
{
	draw_row(strip, style, text, 0, "");
}

void draw_box(struct strip strip, enum style style, const char *label)
{
	draw_fill(strip, style, style_has_colour() ? ' ' : '_');
	if (strip.width > 1 || !style_has_colour())
		mvaddch(strip.y, strip.x, '|');
	if (strip.width > NARROWEST_LABELLED_BOX)
		put(strip, 1, label, strlen(label));
}

const char *pattern_find(const char *pattern, const char *text)
{
	if (!*pattern)
		return NULL;
	return strpbrk(pattern, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") ? strstr(text, pattern)
							      : strcasestr(text, pattern);
}

/* Later pieces keep the indentation. */
static void add_wrapped_line(struct strbuf *out, const char *line, int width)
{
	const int indent = (int)strspn(line, " ");

	if (line[indent])
		text_add_paragraph(out, line + indent, indent, MIN(indent + 2, width / 4), width);
	else
		strbuf_add_char(out, '\n');
}

void add_wrapped(struct strbuf *out, const char *text, int width)
{
	AUTO_STRBUF struct strbuf line = { 0 };

	for (const char *rest = text; rest && *rest && text_next_item(&rest, '\n', &line);)
		add_wrapped_line(out, strbuf_text(&line), width);
}
