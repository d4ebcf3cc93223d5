/* The feature sections that a recorder writes: what it says of the machine and of the events. */
#pragma once

#include "util/events/request.h"

/* Of those sections that begin with a version. */
#define SECTION_VERSION 1

/* A zeroed one is empty. */
struct description {
	uint64_t present[FEATURE_BITS / 64];
	struct strbuf sections[FEATURE_BITS];
};

static inline bool description_has(const struct description *description, unsigned feature)
{
	return description->present[feature / 64] & BIT(feature % 64);
}

void description_deinit(struct description *description); /* leaves it empty */

/* Into an empty one. */
void description_copy(struct description *to, const struct description *from);

/* Marks the feature as present, and returns its emptied contents. */
struct strbuf *description_begin(struct description *description, enum feature feature);

/* `version` is the recorder's. */
void describe_host(struct description *description, const char *version);

/* The events' attributes, ids and names alone. */
void describe_event_names(struct description *description, const struct requests *requests);

/* For events that have been opened. */
MUST_CHECK struct error *describe_events(struct description *description,
					 const struct requests *requests);

/* The tracing data for the tracepoints among the requests; nothing if there is none. */
MUST_CHECK struct error *describe_tracepoints(const struct requests *requests, struct strbuf *out);
