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
	uint64_t size; /* written so far */

	ZSTD_CCtx *compressor; /* NULL for none */
	unsigned level;
	uint64_t bytes_in, bytes_out;
	struct strbuf compressed;
};

/* Writes all that comes before the records. A level of 0 leaves them uncompressed. */
MUST_CHECK struct error *writer_begin(struct writer *writer, const struct destination *destination,
				      const struct requests *requests,
				      struct description *description, unsigned level);

/* Whole records, compressed if that was asked for. */
MUST_CHECK struct error *writer_add(struct writer *writer, const struct strbuf *records);

/* Whole records that are never compressed. */
MUST_CHECK struct error *writer_add_plain(struct writer *writer, const struct strbuf *records);

MUST_CHECK struct error *writer_finish(struct writer *writer, struct description *description);
void writer_deinit(struct writer *writer);
