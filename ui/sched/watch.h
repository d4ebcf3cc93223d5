/* What sched watch says: of each stall that it saves, and at its end. */
#pragma once

#include "util/record/watch.h"

struct watch_view {
	const char *folder;
	uint64_t least;
	unsigned count; /* of the causes that are explained for each file */
	bool quiet, owes_greeting;
	unsigned verbose;
	size_t blind_spots; /* how many kinds have been shown */
};

/* For watch_setup's `tell`, with a struct watch_view. */
MUST_CHECK struct error *watch_show_stalls(void *context, const char *path, struct stalls *stalls,
					   struct notes *notes);

/* Says what kept the watch from seeing everything. */
void watch_note_blind_spots(const struct watch_view *view, const struct watch_summary *summary,
			    struct notes *notes);

/* For watch_setup's `review`: says that the watch has begun, and each new kind of blind spot. */
void watch_show_news(void *context, const struct watch_summary *summary);

void watch_show_closing_line(const struct watch_view *view, const struct watch_summary *summary);
