/* The warnings that a command has collected, on standard error. */
#pragma once

#include "util/base/notes.h"
#include "util/base/table.h"

void show_notes(struct notes *notes, bool quiet, bool verbose);

/* For a command that goes on and on. Set the first three members; it owns the notes. */
struct running_notes {
	struct notes *notes;
	bool quiet, verbose;
	struct table shown;
};

/* Those that no earlier call has shown. */
void show_new_notes(struct running_notes *running);
void running_notes_deinit(struct running_notes *running);
