/* Where records come from: part of a file, a pipe, or memory that the caller feeds. */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"

#define SOURCE_OPEN_END UINT64_MAX

struct source {
	int fd; /* -1 for memory */
	bool seekable;
	uint64_t start, end; /* the records' offsets; a pipe's end is SOURCE_OPEN_END */

	struct strbuf kept; /* a pipe's bytes from offset 0, while they may be asked for again */
	bool keeping;
	uint64_t position; /* how much of a pipe has been read */

	/* Memory holds its bytes in `kept`, less the first `dropped`. */
	uint64_t dropped;
	bool is_live; /* `end` may still grow */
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

/* Adds bytes to a source in memory, and drops those that have been read. `end` stays. */
void source_feed(struct source *source, const void *bytes, size_t size);

/* Turns a pipe into a temporary file with the same bytes. */
MUST_CHECK struct error *source_make_seekable(struct source *source);
void source_deinit(struct source *source);
