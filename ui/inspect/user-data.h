/* The block of --stats=ud. With `verbose` it lists each unmatched sample and record. */
#pragma once

#include "ui/text/json.h"
#include "util/session/user-data-report.h"

void user_data_show(struct output *output, const struct user_data_report *report, bool verbose);

/* As the member "user_data" of an open object. */
void user_data_write_json(struct json_writer *writer, const struct user_data_report *report,
			  bool verbose);
