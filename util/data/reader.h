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
	struct block_entry entry;
};

/*
 * Takes up to `most` of the next records, as long as they are plainly sound samples, as most are.
 * They lie in reader->block. If it takes none, use reader_next().
 */
size_t reader_skim(struct reader *reader, struct skimmed_sample *samples, size_t most);

/* How many bytes follow a record outside its size. */
uint64_t record_attachment_size(const struct record *record);
