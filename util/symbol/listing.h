/*
 * The text files that list names, one a line: kallsyms, JIT maps and file:// lists. They are UTF-8,
 * or UTF-16 with a byte-order mark, and may be pipes. Names are cut in place.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"

struct listing {
	struct strbuf text;
	size_t next;				    /* the offset of the next line */
	size_t after_feed, after_return, after_nul; /* the offsets after the next of each */
	char *line_end;				    /* the NUL after the current one */
	size_t kept;				    /* bytes of names at the start of the text */
	size_t line_number, bad_lines, first_bad_line;
};

/* For a path that a recording leads to: a pipe there that falls silent is an error. */
MUST_CHECK struct error *listing_read(struct listing *listing, const char *path, size_t limit);

/* For a path that the user gave: a pipe may take its time. */
MUST_CHECK struct error *listing_read_given(struct listing *listing, const char *path,
					    size_t limit);
void listing_deinit(struct listing *listing);

/* The next line that is not empty, without the space around it. NULL at the end. */
char *listing_next_line(struct listing *listing);

/* Moves one name of the current line to where it outlasts listing_trim(). */
const char *listing_keep(struct listing *listing, const char *name);

/* Gives back the memory of all that was not kept, which is about half. */
void listing_trim(struct listing *listing);

/* Counts the current line as one that could not be read. */
void listing_reject_line(struct listing *listing);

/* NULL if no line was rejected. `form` says what a line should look like. */
MUST_CHECK struct error *listing_check(const struct listing *listing, const char *path,
				       const char *form);

/* Steps over a hexadecimal number and the blanks that must follow it. */
bool listing_take_number(char **text, uint64_t *number);

static inline bool listing_is_blank(char character)
{
	return character == ' ' || character == '\t';
}
