/* Bounds the memory of a live session. Call these between its steps. */
#pragma once

#include "util/machine/forget.h"
#include "util/session/session.h"

/* A zeroed one has not yet forgotten anything. */
struct forgetting {
	size_t size_after; /* of the machine */
};

/* Whether the machine has doubled since it last forgot. */
bool forgetting_is_due(const struct forgetting *forgetting, const struct session *session);

/*
 * Frees the tasks of this machine that have ended, their maps, and the dsos that neither the rest
 * nor `used` have. All threads, names and maps move, and dsos get new indexes: so first clear the
 * stacks and profiles that are on the session. `reached` is the time of its latest sample.
 */
void session_forget_ended(struct session *session, struct forgetting *forgetting, uint64_t reached,
			  struct dsos_in_use *used);
