/* The records of one trace buffer in their order: joined across chunks, and resumed after damage.
 */
#pragma once

#include "util/spe/index.h"

struct spe_reader {
	const struct spe_buffer *buffer;
	struct damages *damages;
	size_t chunk;
	uint64_t chunk_read, bytes_read;

	uint8_t *window;
	size_t capacity;
	struct cursor unread;
	uint64_t end_offset, end_position; /* of the window: in the source, and in the stream */

	uint8_t first_header; /* of the latest sound record */
	const char *fault;    /* NULL unless it is in a damaged stretch */
	uint64_t fault_offset, skipped;
};

/* It holds about `window_size` bytes of the trace at a time. */
void spe_reader_init(struct spe_reader *reader, const struct spe_buffer *buffer, size_t window_size,
		     struct damages *damages);
void spe_reader_deinit(struct spe_reader *reader);

/* At the end, the record has no fields. */
MUST_CHECK struct error *spe_reader_next(struct spe_reader *reader, struct spe_record *record);
