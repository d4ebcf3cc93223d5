/* The running kernel's tracepoints. */
#pragma once

#include "util/events/request.h"

/* Adds the path at which tracefs is mounted. */
MUST_CHECK struct error *tracefs_find(struct strbuf *root);

/* Adds those whose system and name match the shell patterns, which may be none. */
MUST_CHECK struct error *tracefs_select(struct requests *requests, const char *system,
					const char *name);

/* Adds the names of the fields of "system:name", separated by commas. */
MUST_CHECK struct error *tracefs_list_fields(const char *tracepoint, struct strbuf *names);
