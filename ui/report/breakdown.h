/* The columns that split a row's weight by what its memory accesses met. */
#pragma once

#include "ui/text/json.h"
#include "util/report/report.h"

/* Each adds the parts that the table has, for one event. */
void breakdown_add_labels(struct strbuf *out, const struct report_table *table,
			  enum breakdown breakdown);
void breakdown_add_shares(struct strbuf *out, const struct report_table *table,
			  enum breakdown breakdown, const struct report_entry *entry,
			  uint32_t member);

/* "--- Cache ---", so wide. */
void breakdown_add_title(struct strbuf *out, const char *title, int width);

/* The entry's breakdowns and mean latencies, where the table has columns for them. */
void breakdown_write_json(struct json_writer *json, const struct report_table *table,
			  const struct hist_weight *weight);
