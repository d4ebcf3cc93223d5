/* Printable text on the screen, measured in columns and never spilling out of its place. */
#pragma once

#include "ui/tui/style.h"
#include "util/base/strbuf.h"

/* A stretch of one screen line. */
struct strip {
	int y, x, width;
};

/* The part of a strip from `offset` on, at most `width` wide. */
struct strip strip_part(struct strip strip, int offset, int width);

void draw_fill(struct strip strip, enum style style, char character);

/* Fills the strip with the text, ending in ".." where it does not fit. */
void draw_text(struct strip strip, enum style style, const char *text);

/* draw_text() from the text's column `skip`, with whatever matches `pattern` marked. */
void draw_row(struct strip strip, enum style style, const char *text, int skip,
	      const char *pattern);

/* One of a row of boxes. Its left edge is marked, so that it stands apart without colour too. */
void draw_box(struct strip strip, enum style style, const char *label);

/* The first match in the text, or NULL. Case counts only if the pattern has a capital. */
const char *pattern_find(const char *pattern, const char *text);

/* Appends the text with newlines put in, so that no line is wider than `width`. */
void add_wrapped(struct strbuf *out, const char *text, int width);
