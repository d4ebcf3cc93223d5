#include "ui/cli/show-notes.h"

#include <stdio.h>

static void show_note(void *verbose, enum note_level level, const char *text)
{
	if (level != NOTE_VERBOSE || *(const bool *)verbose)
		fprintf(stderr, "perfscope: %s\n", text);
}

void show_notes(struct notes *notes, bool quiet, bool verbose)
{
	if (!quiet)
		notes_for_each(notes, show_note, &verbose);
}
