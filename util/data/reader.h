/* The records of one source in file order: decompressed, checked, and resumed after damage. */
#pragma once

#include "util/data/block.h"
#include "util/data/damage.h"
#include "util/data/record.h"
#include "util/data/source.h"

/* The unread part of a stream of records. */
struct window {
	struct block *block;
	size_t position;
};

struct reader {
	const struct events *events;
	struct source *source;
	struct block_store *store;
	struct damages *damages;

	struct window file;
	uint64_t next_offset; /* of the first byte that is not yet in the window */
	uint64_t attachment;  /* bytes to skip before the next record */
	bool at_end;
	bool is_cut; /* the source ended inside a record */

	struct window unpacked;
	struct ZSTD_DCtx_s *decoder;
	struct cursor packed; /* what is left of the latest compressed record */
	uint64_t packed_offset;
	bool decoder_has_more, decoder_is_lost;
	uint64_t packed_total, unpacked_total;

	uint64_t aux_bytes;
	struct block *block; /* holds the latest record */
};

void reader_init(struct reader *reader, const struct events *events, struct source *source,
		 struct block_store *store, struct damages *damages);
void reader_deinit(struct reader *reader);

/*
 * Gives the next record, without usable arrays, or sets record->bytes to NULL at the end. It lasts
 * until the next call, or as long as the caller holds reader->block.
 */
MUST_CHECK struct error *reader_next(struct reader *reader, struct record *record);

struct skimmed_sample {
	const struct event *event;
	struct block *block;
	struct block_entry entry;
};

/* Takes the next record if it is plainly a sound sample, as most are. Else use reader_next(). */
static inline bool reader_skim(struct reader *reader, struct skimmed_sample *sample)
{
	const struct events *events = reader->events;
	struct window *window = reader->decoder ? &reader->unpacked : &reader->file;
	const uint8_t *bytes = window->block->bytes + window->position;
	const size_t left = window->block->size - window->position;

	if (left < RECORD_HEADER_SIZE || reader->attachment)
		return false;

	const struct record_header header = record_header_read(bytes, events->swap);

	if (header.type != PERF_RECORD_SAMPLE || header.size < RECORD_HEADER_SIZE ||
	    header.size > left)
		return false;

	const struct cursor body = cursor_over(bytes + RECORD_HEADER_SIZE,
					       header.size - RECORD_HEADER_SIZE, events->swap);

	/* Each record's place depends on the one before it, so the CPU cannot see far ahead. */
	for (size_t line = 0; line < 256; line += 64)
		__builtin_prefetch(bytes + 2 * KIB + line);
	sample->event = events_identify(events, body, events->id_from_start);
	if (!sample->event || !sample_skim(body, &sample->event->layout, &sample->entry.time))
		return false;
	sample->block = window->block;
	sample->entry.position = (uint32_t)window->position;
	sample->entry.size = header.size;
	window->position += header.size;
	return true;
}

/* How many bytes follow a record outside its size. */
uint64_t record_attachment_size(const struct record *record);
