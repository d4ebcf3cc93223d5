/* The running kernel's tracepoints. */
#pragma once

#include "util/events/request.h"

/* Adds those whose system and name match the shell patterns, which may be none. */
MUST_CHECK struct error *tracefs_select(struct requests *requests, const char *system,
					const char *name);

/* perf.data's tracing data for the tracepoints among the requests; nothing if there is none. */
MUST_CHECK struct error *tracefs_describe(const struct requests *requests, struct strbuf *out);

/* Adds the names of the fields of "system:name", separated by commas. */
MUST_CHECK struct error *tracefs_list_fields(const char *tracepoint, struct strbuf *names);
