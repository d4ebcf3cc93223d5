/* A report as perf's text, and as JSON. */
#pragma once

#include "ui/json.h"
#include "util/hist/report.h"

/* Every table with its title and call graphs. `quiet` leaves out the # lines. */
void report_show_text(struct output *output, const struct report *report, bool quiet);

/* Writes the key "events" into an object that the caller has begun. */
void report_write_json(struct json_writer *writer, const struct report *report);
