/* The counts of a session's records: perf's --stats. */
#pragma once

#include "ui/text/json.h"
#include "util/session/session.h"

void stats_show(struct output *output, const struct session *session);

/* As members of an open object. */
void stats_write_json(struct json_writer *writer, const struct session *session);
