/* `lock contention` as perf's table, as separated values and as JSON. */
#pragma once

#include "ui/text/output.h"
#include "util/lock/contention.h"

struct contention_fields {
	enum contention_field list[CONTENTION_FIELDS];
	size_t count;
};

struct contention_format {
	struct contention_fields fields;
	const char *separator; /* NULL for a table */
	unsigned entries;
	bool quiet, verbose;
};

/* Unless it is among them. */
void contention_fields_add(struct contention_fields *chosen, enum contention_field field);

/* For option tables: of an enum contention_field, and of struct contention_fields. */
MUST_CHECK struct error *contention_parse_field(void *field, const char *text);
MUST_CHECK struct error *contention_parse_fields(void *fields, const char *text);

void contention_show_text(struct output *output, const struct contention *contention,
			  const struct contention_format *format);
void contention_show_json(struct output *output, const struct contention *contention,
			  const struct contention_format *format);
