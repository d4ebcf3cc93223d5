/* A report as perf's text, and as JSON. */
#pragma once

#include "ui/text/json.h"
#include "util/report/report.h"

/* What precedes the tables: the values that the filters fix, and the number of lost samples. */
void report_show_preamble(struct output *output, const struct report *report);

/* Every table with its title and call graphs. `quiet` leaves out the # lines. */
void report_show_text(struct output *output, const struct report *report, bool quiet);

/* Writes the key "events" into an object that the caller has begun. */
void report_write_json(struct json_writer *json, const struct report *report);
