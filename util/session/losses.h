/* Telling the user what a session could not deliver. */
#pragma once

#include "util/session/session.h"

/* Adds a note for each kind of damage, loss and skipped data. */
void losses_add_notes(const struct session *session);

/* The one count of lost samples, which every view shows. Other records are among them. */
uint64_t losses_count(const struct session *session);

/* For a recording of counts without samples, the command that wrote it: "perf stat". Else NULL. */
const char *losses_counting_recorder(const struct session *session);

/* Says so, if it is such a recording. */
void losses_note_counts(const struct session *session);
