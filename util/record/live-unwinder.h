/*
 * Unwinds stack copies while they are recorded. It works on a thread of its own, so that reading a
 * binary's rules never keeps the rings waiting.
 */
#pragma once

#include "util/record/description.h"
#include "util/record/lent-files.h"

struct live_unwinder;

/* All of it outlives the unwinder. */
struct live_unwinder_setup {
	const struct requests *given, *converted; /* the events of its input and of its output */
	const struct description *description;
	const char *cache; /* of build ids; NULL for the usual one */
	struct lent_files *lent;
};

/* The unwinder is to be destroyed even after a failure. */
MUST_CHECK struct error *live_unwinder_create(const struct live_unwinder_setup *setup,
					      struct live_unwinder **unwinder);
void live_unwinder_destroy(struct live_unwinder *unwinder);

/* How many more bytes it should be given before it has caught up. */
size_t live_unwinder_room(struct live_unwinder *unwinder);

/* Both move the records out of the buffer. The second waits until all are converted. */
void live_unwinder_add(struct live_unwinder *unwinder, struct strbuf *records, bool ends_round);
void live_unwinder_finish(struct live_unwinder *unwinder, struct strbuf *records);

/* Appends the kernel's kinds of record that are ready, in time order and without stack copies. */
MUST_CHECK struct error *live_unwinder_take(struct live_unwinder *unwinder, struct strbuf *records);
