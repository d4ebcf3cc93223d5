/* The part of a report that makes its entries. */
#pragma once

#include "util/report/report.h"

/* Starts the hists of one level of a table. */
void report_init_level(struct report *report, struct report_table *table, unsigned level,
		       struct hists *hists);

/* Counts the profile's rows in the tables. `table_of_metric` outlives the report's builder. */
MUST_CHECK struct error *report_add_rows(struct report *report, const uint32_t *table_of_metric);
void report_builder_destroy(struct report_builder *builder);
