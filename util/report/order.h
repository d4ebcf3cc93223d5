/* The order of a report's entries. */
#pragma once

#include "util/report/report.h"

/* Sorts every level of the table. */
void report_sort_table(const struct report *report, struct report_table *table);
