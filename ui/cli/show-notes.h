/* The warnings that a command has collected, on standard error. */
#pragma once

#include "util/base/notes.h"

void show_notes(struct notes *notes, bool quiet, bool verbose);
