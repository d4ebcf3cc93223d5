/* script --per-event-dump: each event's text in a file beside the recording. */
#pragma once

#include "ui/script/text.h"

/* A zeroed set is empty. */
struct event_files {
	struct event_file *by_event;
	size_t count;
};

/* After a failure the set still needs closing. */
MUST_CHECK struct error *event_files_open(struct event_files *files,
					  const struct script_context *context);

/* Counts a sample, and gives the text that it goes in. */
struct script_text *event_files_take(struct event_files *files, const struct event *event);

/* Makes the files appear, and names each on standard error. */
MUST_CHECK struct error *event_files_commit(struct event_files *files, bool quiet);
void event_files_close(struct event_files *files);
