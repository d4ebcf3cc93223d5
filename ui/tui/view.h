/*
 * One screen of the browser. A view supplies rows and key actions; the core moves through the rows,
 * searches them, draws the frame around them and lists the keys.
 */
#pragma once

#include "ui/tui/draw.h"
#include "ui/tui/terminal.h"
#include "util/base/vector.h"

struct browser;
struct view;

/* A table ends with { 0 }. The help screen and the bottom line are made from the same rows. */
struct binding {
	const char *help;
	int keys[3];
	const char *hint; /* a word for the bottom line; NULL to leave the key out of it */
	void (*act)(struct view *view);
	/* In place of act(), for keys that differ only in a number. */
	void (*act_with)(struct view *view, int argument);
	int argument;
};

struct view_ops {
	/* Earlier tables win, and all of them win over the core's keys. */
	const struct binding *bindings[2];

	void (*add_title)(struct view *view, struct strbuf *out);
	size_t (*row_count)(const struct view *view);
	/* The text that is drawn and searched. A view with draw_row() and find() needs none. */
	enum style (*add_row)(struct view *view, size_t row, struct strbuf *out);

	/* The rest are optional. */
	void (*add_heading)(struct view *view, struct strbuf *out);
	/* Lines below the rows; they are wrapped, and given up to half the screen. */
	void (*add_details)(struct view *view, struct strbuf *out);
	/* The function that a row names, or NULL. It is shortened if the row does not fit. */
	const char *(*name_in_row)(struct view *view, size_t row);
	/* For a picture, in place of add_row()'s text. */
	void (*draw_row)(struct view *view, size_t row, struct strip strip);
	/* In place of the usual click, which selects a row or opens the selected one. */
	void (*click)(struct view *view, size_t row, int column);
	/* Brings the view up to date with the cursor and the size of the screen. */
	void (*before_draw)(struct view *view);
	/* Called when the user has changed the pattern, before find(). */
	void (*pattern_changed)(struct view *view);
	/* Selects the next match, the previous, or with `step` 0 the first from here on. */
	bool (*find)(struct view *view, int step);
	/* Esc: undoes a zoom. False if there is none. */
	bool (*zoom_out)(struct view *view);
	/* Takes in the live source's latest data. Without it, the view stands still. */
	void (*update)(struct view *view);
};

/* A view embeds this, and sets `ops`. */
struct view {
	const struct view_ops *ops;
	int popup_width;    /* not 0 for a box on top of the view that opened it */
	bool has_no_cursor; /* it is read, not chosen from */

	struct browser *browser;
	struct view *parent;
	size_t cursor, top;
	int skip;		/* columns scrolled off to the left */
	struct strip first_row; /* where the rows were last drawn */
	int height;
	struct strbuf pattern;
	bool closed;
};

/* The row that far from another, or else the first or the last. */
size_t view_row_after(const struct view *view, size_t row, ptrdiff_t distance);
void view_select(struct view *view, size_t row);
bool view_matches(struct view *view, const char *text);

/* Shown on the bottom line until the next key. */
void view_say(struct view *view, const char *format, ...) PRINTF_LIKE(2);

/* Says what went wrong, if anything did, and frees the error. */
bool view_succeeded(struct view *view, struct error *error);

/* Calls visit() for each of the view's keys, the core's last, until it returns false. */
void view_for_each_binding(const struct view *view,
			   bool (*visit)(void *context, const struct binding *binding),
			   void *context);
