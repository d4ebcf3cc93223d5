/* A table's top-level entries, turned into text on several cores. */
#pragma once

#include "ui/text/output.h"
#include "util/report/report.h"

/* Calls show() for the entries by place, on any thread. The text is written in their order. */
void report_show_in_batches(struct output *output, const struct report *report,
			    const struct report_table *table,
			    void (*show)(struct output *output, size_t place, const void *context),
			    const void *context);
