/* c2c's report, as text and as JSON. */
#pragma once

#include "ui/c2c/tables.h"
#include "util/c2c/findings.h"

/* The costliest findings as comments, then the totals and the two tables. */
void c2c_show_text(struct output *output, const struct findings *findings,
		   const struct c2c_tables *tables);

void c2c_write_json(struct output *output, const struct findings *findings);
