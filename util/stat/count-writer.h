/* Writes counts as perf stat record does. */
#pragma once

#include "util/record/writer.h"
#include "util/stat/count-format.h"
#include "util/stat/counters.h"

struct count_writer {
	const struct counts *counts;
	bool has_intervals, has_begun;
	struct destination destination;
	struct description description;
	struct writer writer;
};

#define COUNT_WRITER_INIT                                           \
	{                                                           \
		.destination = { WHOLE_FILE_INIT, .discarded = -1 } \
	}

/* Once its destination and the counters are open. `version` is the recorder's. */
MUST_CHECK struct error *count_writer_begin(struct count_writer *writer,
					    const struct counter_set *set,
					    const struct count_settings *settings,
					    const char *version);

/* The first gives the file its name, so a command that cannot be run replaces nothing. */
MUST_CHECK struct error *count_writer_add(struct count_writer *writer,
					  const struct count_round *round);
MUST_CHECK struct error *count_writer_finish(struct count_writer *writer, struct notes *notes);
void count_writer_deinit(struct count_writer *writer);
