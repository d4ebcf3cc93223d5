/* Warnings that util/ collects for the command layer to print. Any thread may add one. */
#pragma once

#include "util/base/error.h"

enum note_level {
	NOTE_INCOMPLETE, /* a warning that the result lacks data that the recording should hold */
	NOTE_WARNING,	 /* the user should know or act; -q hides it */
	NOTE_VERBOSE,	 /* shown with -v */
};

struct notes;

struct notes *notes_create(void);
void notes_destroy(struct notes *notes);
DEFINE_CLEANUP(struct notes, notes_destroy)

/* For a command that runs without end: past so many notes, one says that more were left out. */
void notes_set_limit(struct notes *notes, size_t most);

/* Adds one line, made printable, unless an equal one was added before. */
void notes_add(struct notes *notes, enum note_level level, const char *format, ...) PRINTF_LIKE(3);

/* Turns a failure into a warning, and frees it. Ignores NULL. Exhausted memory ends the program. */
void notes_add_error(struct notes *notes, struct error *error);

bool notes_say_incomplete(struct notes *notes);

/* Sorted, so that threads cannot reorder them. */
void notes_for_each(struct notes *notes,
		    void (*show)(void *context, enum note_level level, const char *text),
		    void *context);
