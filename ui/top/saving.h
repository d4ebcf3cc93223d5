/* Saves a report that is being watched. */
#pragma once

#include "util/report/report.h"

/*
 * Writes the report as text to the first free perf.hist.N, under a comment, and the table's flame
 * graph, if it has stacks, to perf.hist.N.svg. Adds their names to `names`.
 */
MUST_CHECK struct error *top_save(const struct report *report, const struct report_table *table,
				  const char *comment, struct strbuf *names);
