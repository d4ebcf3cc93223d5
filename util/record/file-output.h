/*
 * A feed's way into files: one, or a series that is switched. With --overwrite, records wait in a
 * window until their file is finished.
 */
#pragma once

#include "util/record/file-series.h"
#include "util/record/window.h"

/* A zeroed one has written nothing. */
struct file_output {
	const struct record_options *options; /* NULL unless it was opened */
	struct feed *feed;
	struct destination destination;
	struct description description;
	struct writer writer;
	struct round_window window; /* without --overwrite, only its prologue is used */
	struct file_series series;

	/* Of the current file. */
	uint64_t begun, start_size; /* monotonic; without its own records */
	struct sample_span span;
	bool is_open; /* it has begun, and lacks its end */

	/* Of the finished files. */
	char *last_path;
	uint64_t size, samples, bytes_in, bytes_out;
};

/* Replaces no file yet. It needs file_output_deinit() even after a failure. */
MUST_CHECK struct error *file_output_open(struct file_output *output,
					  const struct record_options *options);
void file_output_deinit(struct file_output *output);

struct record_consumer file_output_consumer(struct file_output *output);

/* Once the feed is open, and before it passes anything on. */
MUST_CHECK struct error *file_output_begin(struct file_output *output, struct feed *feed);

/* Whether the file has reached the size or the age of --switch-output. */
bool file_output_is_due(const struct file_output *output);

static inline bool file_output_is_unfinished(const struct file_output *output)
{
	return output->is_open && !output->destination.is_stream;
}

/* Between rounds. Finishes the file, as `last_path`, and unless it is the last begins the next. */
MUST_CHECK struct error *file_output_finish(struct file_output *output, bool is_last,
					    struct notes *notes);
