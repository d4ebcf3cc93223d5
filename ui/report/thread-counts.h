/* report -T: a row for each thread, and a column for each event. */
#pragma once

#include "ui/text/json.h"
#include "util/profile/thread-counts.h"

/* As --pretty lists them. */
enum count_style {
	COUNTS_BY_THREAD,
	COUNTS_ONE_BY_ONE,
};

void thread_counts_show(struct output *output, const struct thread_counts *counts,
			const struct events *events, enum count_style style);
void thread_counts_write_json(struct json_writer *writer, const struct thread_counts *counts,
			      const struct events *events);
