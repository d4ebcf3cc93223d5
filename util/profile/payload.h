/* Tracepoint data, interned while reading, so that each distinct payload is formatted only once. */
#pragma once

#include "util/data/sample.h"

struct payload;

/* What to keep of a payload. */
struct payload_parts {
	bool whole;
	const struct trace_field *const *fields; /* of any tracepoints */
	size_t field_count;
};

/* A zeroed set is empty. */
struct payloads {
	struct table by_content;
	struct strbuf scratch;
	struct arena arena;
};

void payloads_deinit(struct payloads *payloads);

/* Payloads whose kept parts are equal are one pointer. NULL if the sample has none. */
struct payload *payloads_intern(struct payloads *payloads, const struct sample *sample,
				const struct payload_parts *parts);

/* The equal of another set's payload. */
struct payload *payloads_copy(struct payloads *payloads, const struct payload *original);

/*
 * One field, or with NULL the whole, as the print format shows it; `raw` gives plain numbers. The
 * text lasts as long as the set. The first call for each text is for the main thread only.
 */
const char *payload_text(struct payload *payload, const struct trace_field *field, bool raw);
