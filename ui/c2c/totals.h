/* The blocks of totals that c2c's tables follow. */
#pragma once

#include "util/c2c/c2c.h"

/* One row of a block: a sum of counters, or its share of the LLC misses. */
struct c2c_total {
	const char *label, *json_key; /* a share has no key */
	uint64_t counters;
};

/* Each ends with a zeroed row. The first two apply to c2c->totals, the last to shared_totals. */
extern const struct c2c_total c2c_hardware_totals[], c2c_timer_totals[], c2c_shared_totals[];

/* `title` has perf's spaces around it. */
void c2c_add_title(struct strbuf *out, const char *title);

void c2c_add_totals(struct strbuf *out, const struct c2c *c2c);
