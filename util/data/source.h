/* A run of bytes that holds records: part of a file, or a pipe whose start was already read. */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"

#define SOURCE_OPEN_END UINT64_MAX

struct source {
	int fd;
	bool seekable;
	uint64_t start, end; /* the records' offsets; a pipe's end is SOURCE_OPEN_END */

	struct strbuf kept; /* a pipe's bytes from offset 0, while they may be asked for again */
	bool keeping;
	uint64_t position; /* how much of a pipe has been read */
};

/*
 * Reads up to `size` bytes, and none at the end. Once it is not keeping, a pipe must be read in
 * order. Fails if a file has shrunk.
 */
MUST_CHECK struct error *source_read(struct source *source, uint64_t offset, void *bytes,
				     size_t size, size_t *got);

/* Appends `size` bytes, or as many as there are. Memory follows what is there, not `size`. */
MUST_CHECK struct error *source_read_fully(struct source *source, uint64_t offset, size_t size,
					   struct strbuf *out);

/* Turns a pipe into a temporary file with the same bytes. */
MUST_CHECK struct error *source_make_seekable(struct source *source);
void source_deinit(struct source *source);
