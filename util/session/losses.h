/* Telling the user what a session could not deliver. */
#pragma once

#include "util/session/session.h"

/* Adds a note for each kind of damage, loss and skipped data. */
void losses_add_notes(const struct session *session);

/* Records and samples that the kernel dropped, and samples that name no event. */
uint64_t losses_count(const struct session *session);
