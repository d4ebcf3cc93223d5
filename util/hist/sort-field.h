/* Sort keys for the fields of tracepoints, which are made for each recording. */
#pragma once

#include "util/hist/sort-key.h"
#include "util/profile/payload.h"

struct payload_field {
	const struct event *event;
	const struct trace_field *field;
};

/* `raw` shows the value as a plain number, rather than as the print format does. */
const struct sort_key *sort_key_of_field(struct arena *arena, const struct payload_field *field,
					 bool raw);

/* NULL for any other key. */
const struct payload_field *sort_key_field(const struct sort_key *key);
