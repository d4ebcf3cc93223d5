/*
 * Text from files and command lines. Every name that util/ hands out (comms, symbols, binaries,
 * events, header strings) has been through text_add_printable(), so it is UTF-8 without control
 * characters, and a view only has to quote it for its own format.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/strbuf.h"

/* Copies up to the first NUL or `limit` bytes, writing \xNN for each byte that is not printable. */
void text_add_printable(struct strbuf *out, const char *text, size_t limit);
const char *text_printable(struct arena *arena, const char *text, size_t limit);

#define WIDEST_CHARACTER 2

/* The terminal columns that printable text takes. */
int text_width(const char *text);

/* How many leading bytes of printable text fit in so many columns. */
size_t text_fit(const char *text, int columns);

/*
 * Goes on with the last line of `out`, a word at a time, and ends it. Words start no further left
 * than `indent`, and move to a new line rather than pass `width`.
 */
void text_add_wrapped(struct strbuf *out, const char *text, int indent, int width);

/*
 * Adds lines of at most `width` columns, the first after `indent` spaces and the others after
 * `later_indent`. They break at spaces, and within a word only if it is longer than a line.
 */
void text_add_paragraph(struct strbuf *out, const char *text, int indent, int later_indent,
			int width);

/* Takes the next item of a separated list, or returns false at its end. `*rest` may be NULL. */
bool text_next_item(const char **rest, char separator, struct strbuf *item);

/* The whole text as a number, without sign or spaces. Base 0 also takes 0x for hex. */
bool text_to_u64(const char *text, int base, uint64_t *value);

/* "1.5ms", "200us", "2s" or "40ns". A bare number counts in `unit` nanoseconds. */
bool text_to_duration(const char *text, uint64_t unit, uint64_t *nanoseconds);

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* The number of single-character edits and swaps between two words, for "did you mean". */
size_t text_distance(const char *a, const char *b);
