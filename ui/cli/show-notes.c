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

static void show_note_once(void *context, enum note_level level, const char *text)
{
	struct running_notes *running = context;

	if (table_get(&running->shown, (uintptr_t)text))
		return;
	table_add(&running->shown, (uintptr_t)text, running);
	show_note(&running->verbose, level, text);
}

void show_new_notes(struct running_notes *running)
{
	if (!running->quiet)
		notes_for_each(running->notes, show_note_once, running);
}

void running_notes_deinit(struct running_notes *running)
{
	table_deinit(&running->shown);
	notes_destroy(running->notes);
}
