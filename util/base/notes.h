/* Warnings that util/ collects for the command layer to print. Any thread may add one. */
#pragma once

#include "util/base/error.h"

enum note_level {
	NOTE_WARNING, /* the result is partial, or the user should act; -q hides it */
	NOTE_VERBOSE, /* shown with -v */
};

struct notes;

struct notes *notes_create(void);
void notes_destroy(struct notes *notes);
DEFINE_CLEANUP(struct notes, notes_destroy)

/* Adds one line, made printable, unless an equal one was added before. */
void notes_add(struct notes *notes, enum note_level level, const char *format, ...) PRINTF_LIKE(3);

/* Turns a failure that the work can survive into a warning, and frees it. Ignores NULL. */
void notes_add_error(struct notes *notes, struct error *error);

/* Sorted, so that threads cannot reorder them. */
void notes_for_each(struct notes *notes,
		    void (*show)(void *context, enum note_level level, const char *text),
		    void *context);
