/* How long work in util/ tells a view where it has got to. */
#pragma once

#include "util/base/error.h"

struct progress {
	/* `total` is 0 when unknown, and `title` NULL when the work is over. False asks to stop. */
	bool (*update)(void *context, const char *title, uint64_t done, uint64_t total);
	void *context;
};

/* Call from the main thread, every few milliseconds of work. `progress` may be NULL. */
MUST_CHECK static inline struct error *
progress_update(const struct progress *progress, const char *title, uint64_t done, uint64_t total)
{
	if (!progress || !progress->update ||
	    progress->update(progress->context, title, done, total))
		return NULL;
	return error_new(ERR_STOPPED, "interrupted");
}

static inline void progress_finish(const struct progress *progress)
{
	error_free(progress_update(progress, NULL, 0, 0));
}
