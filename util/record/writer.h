/*
 * Writes perf.data in its file or its pipe form. So that a file is readable at every moment, its
 * description is also written ahead of the data, in a gap that other readers step over.
 */
#pragma once

#include "util/record/description.h"
#include "util/record/destination.h"

#include <zstd.h>

struct file_section {
	uint64_t offset, size;
};

struct written_header {
	char magic[8];
	uint64_t size, attr_stride;
	struct file_section attrs, data, event_types;
	uint64_t features[FEATURE_BITS / 64];
};

struct writer {
	const struct destination *destination;
	struct written_header header;
	uint64_t size;	  /* written so far */
	bool is_in_round; /* records were added since the last one ended */

	ZSTD_CCtx *compressor; /* NULL for none */
	unsigned level;
	uint64_t bytes_in, bytes_out;
	struct strbuf compressed;
};

/* What comes before the records in the pipe form. */
MUST_CHECK struct error *pack_pipe_start(struct strbuf *out, const struct requests *requests,
					 const struct description *description);

/* Writes all that comes before the records. A level of 0 leaves them uncompressed. */
MUST_CHECK struct error *writer_begin(struct writer *writer, const struct destination *destination,
				      const struct requests *requests,
				      struct description *description, unsigned level);

/* Whole records, compressed if that was asked for. */
MUST_CHECK struct error *writer_add(struct writer *writer, const struct strbuf *records);

/* Whole records that are never compressed. */
MUST_CHECK struct error *writer_add_plain(struct writer *writer, const struct strbuf *records);

/* Does nothing for a round without records. */
MUST_CHECK struct error *writer_end_round(struct writer *writer);

MUST_CHECK struct error *writer_finish(struct writer *writer, struct description *description);
void writer_deinit(struct writer *writer);
