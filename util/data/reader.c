#include "util/data/reader.h"

#include "util/data/framing.h"

#include <zstd.h>
#include <zstd_errors.h>

void reader_init(struct reader *reader, const struct events *events, struct source *source,
		 struct block_store *store, struct damages *damages)
{
	*reader = (struct reader){
		.events = events,
		.source = source,
		.store = store,
		.damages = damages,
		.file.block = block_create(store, source->start, false),
		.next_offset = source->start,
	};
}

void reader_deinit(struct reader *reader)
{
	if (reader->file.block)
		block_unpin(reader->file.block);
	if (reader->unpacked.block)
		block_unpin(reader->unpacked.block);
	ZSTD_freeDCtx(reader->decoder);
	*reader = (struct reader){ 0 };
}

static inline size_t window_left(const struct window *window)
{
	return window->block->size - window->position;
}

static inline const uint8_t *window_bytes(const struct window *window)
{
	return window->block->bytes + window->position;
}

static uint64_t window_offset(const struct window *window)
{
	return block_file_offset(window->block, window->position);
}

/* Carries the unread bytes over to a fresh block; records in the old one stay where they are. */
static struct error *window_renew(struct window *window, uint64_t origin)
{
	struct block *old = window->block;
	struct block *fresh = block_create(old->store, origin, old->is_decompressed);

	fresh->size = window_left(window);
	memcpy(fresh->bytes, window_bytes(window), fresh->size);
	*window = (struct window){ fresh, 0 };
	return block_seal(old);
}

static struct error *map_more(struct reader *reader, uint64_t offset)
{
	struct block *old = reader->file.block, *fresh;

	TRY(block_map(reader->store, reader->source->fd, offset, reader->source->end, &fresh));
	reader->file = (struct window){ fresh, offset - fresh->origin };
	reader->next_offset = fresh->origin + fresh->size;
	return block_seal(old);
}

static struct error *read_more(struct reader *reader, size_t wanted)
{
	struct window *window = &reader->file;
	size_t got;

	if (window->position + wanted > BUFFER_SIZE)
		TRY(window_renew(window, window_offset(window)));
	TRY(source_read(reader->source, reader->next_offset,
			window->block->bytes + window->block->size,
			BUFFER_SIZE - window->block->size, &got));
	window->block->size += got;
	reader->next_offset += got;
	reader->at_end = !got;
	return NULL;
}

/* Reads until the file's window holds `wanted` bytes, or the source ends. */
static struct error *fill(struct reader *reader, size_t wanted)
{
	struct window *window = &reader->file;

	while (window_left(window) < wanted && !reader->at_end) {
		if (reader->next_offset >= reader->source->end)
			reader->at_end = true;
		else if (reader->source->seekable)
			TRY(map_more(reader, window_offset(window)));
		else
			TRY(read_more(reader, wanted));
	}
	return NULL;
}

uint64_t record_attachment_size(const struct record *record)
{
	struct cursor body = record->body;

	if (record->type == RECORD_HEADER_TRACING_DATA)
		return record_holds_tracing_data(record) ? 0 : cursor_u32(&body);
	return record->type == RECORD_AUXTRACE ? cursor_u64(&body) : 0;
}

static void mark_cut(struct reader *reader, uint64_t offset, uint64_t size)
{
	damages_add(reader->damages, offset, size, "the recording ends inside a record");
	reader->is_cut = true;
}

/* Runs before the record after the one with the attachment, whose bytes must stay until then. */
static struct error *skip_attachment(struct reader *reader)
{
	struct window *window = &reader->file;
	const uint64_t start = window_offset(window), size = reader->attachment;

	reader->attachment = 0;
	if (size <= window_left(window)) {
		window->position += size;
		return NULL;
	}
	/* Stopping one byte short shows whether the attachment is whole. */
	window->position = window->block->size;
	reader->next_offset = start + MIN(size - 1, (uint64_t)INT64_MAX);
	TRY(window_renew(window, reader->next_offset));
	TRY(fill(reader, 1));
	if (window_left(window))
		window->position++;
	else
		mark_cut(reader, start, 0);
	return NULL;
}

static bool is_compressed(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* `body` may be cut short: the zstd blocks that are whole still give their records. */
static void start_unpacking(struct reader *reader, uint32_t type, struct cursor body,
			    uint64_t offset)
{
	if (type == RECORD_COMPRESSED2) {
		const uint64_t size = cursor_u64(&body);

		body = cursor_split(&body, MIN(size, cursor_left(&body)));
	}

	struct cursor magic = cursor_over(body.at, cursor_left(&body), false);

	if (!reader->decoder) {
		reader->decoder = allocated(ZSTD_createDCtx());
		reader->unpacked.block = block_create(reader->store, offset, true);
	}
	if (reader->decoder_is_lost && cursor_u32(&magic) != ZSTD_MAGICNUMBER) {
		damages_extend(reader->damages, cursor_left(&body));
		return;
	}
	reader->decoder_is_lost = false;
	reader->packed = body;
	reader->packed_offset = offset;
	reader->packed_total += cursor_left(&body);
	reader->decoder_has_more = true;
}

/* All payloads are one stream, so after a gap nothing can be unpacked until a new frame starts. */
static void lose_decoder(struct reader *reader)
{
	if (!reader->decoder)
		return;
	ZSTD_DCtx_reset(reader->decoder, ZSTD_reset_session_only);
	reader->decoder_is_lost = true;
	reader->decoder_has_more = false;
	reader->unpacked.position = reader->unpacked.block->size;
}

static struct error *unpack(struct reader *reader)
{
	struct window *window = &reader->unpacked;

	if (window->block->size == BUFFER_SIZE)
		TRY(window_renew(window, reader->packed_offset));

	struct block *block = window->block;
	ZSTD_inBuffer in = { reader->packed.at, cursor_left(&reader->packed), 0 };
	ZSTD_outBuffer out = { block->bytes, BUFFER_SIZE, block->size };
	const size_t result = ZSTD_decompressStream(reader->decoder, &out, &in);

	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		out_of_memory();
	if (ZSTD_isError(result)) {
		AUTO_FREE char *cause =
			xasprintf("compressed data is damaged (%s)", ZSTD_getErrorName(result));

		damages_add(reader->damages, reader->packed_offset, in.size, cause);
		lose_decoder(reader);
		return NULL;
	}
	reader->unpacked_total += out.pos - block->size;
	block->size = out.pos;
	cursor_take(&reader->packed, in.pos);
	reader->decoder_has_more = in.pos < in.size || out.pos == out.size;
	if (reader->unpacked_total >
	    LIMIT_COMPRESSION_ALLOWANCE + LIMIT_COMPRESSION_RATIO * reader->packed_total)
		return error_at(
			ERR_UNSUPPORTED, reader->packed_offset,
			"compressed data unpacks to more than the limit of %d times its size",
			LIMIT_COMPRESSION_RATIO);
	return NULL;
}

/* The size of the record at the window's start if it is all there, else 0. */
static inline size_t whole_size(const struct reader *reader, const struct window *window)
{
	if (window_left(window) < RECORD_HEADER_SIZE)
		return 0;

	const size_t size = record_header_read(window_bytes(window), reader->events->swap).size;

	return size <= window_left(window) ? MAX(size, 1) : 0;
}

static inline const char *decode(const struct reader *reader, const struct window *window,
				 size_t size, struct record *record)
{
	if (UNLIKELY(size < RECORD_HEADER_SIZE))
		return "a record's size is below 8";
	return record_decode(reader->events, window_bytes(window), NULL, record);
}

static inline void accept(struct reader *reader, struct window *window, struct record *record)
{
	record->offset = window_offset(window);
	reader->block = window->block;
	window->position += record->size;
}

/* Gives the next unpacked record, or leaves record->bytes NULL if the payloads so far are spent. */
static inline struct error *next_unpacked(struct reader *reader, struct record *record)
{
	struct window *window = &reader->unpacked;

	for (;;) {
		const size_t size = whole_size(reader, window), left = window_left(window);

		if (UNLIKELY(!size)) {
			record->bytes = NULL;
			if (!reader->decoder_has_more)
				return NULL;
			TRY(unpack(reader));
			continue;
		}

		const char *fault = decode(reader, window, size, record);

		if (!fault && UNLIKELY(!framing_is_plain(record)))
			fault = framing_judge(reader->events, record, left);
		if (LIKELY(!fault)) {
			accept(reader, window, record);
			return NULL;
		}

		const size_t skipped = 1 + framing_find(reader->events, window_bytes(window) + 1,
							left - 1, left - 1);

		damages_add(reader->damages, reader->packed_offset, skipped, fault);
		window->position += skipped;
	}
}

/* Moves the file's window to the next sound record. False in `found` if the source ends first. */
static struct error *resynchronize(struct reader *reader, bool *found)
{
	struct window *window = &reader->file;

	window->position++;
	do {
		TRY(fill(reader, FRAMING_LOOKAHEAD + RECORD_MAX_SIZE));

		const size_t left = window_left(window);
		const size_t limit = reader->at_end ? left : left - FRAMING_LOOKAHEAD;
		const size_t place =
			framing_find(reader->events, window_bytes(window), left, limit);

		window->position += place;
		*found = place < limit;
	} while (!*found && !reader->at_end);
	return NULL;
}

static struct error *skip_damage(struct reader *reader, const char *fault)
{
	const uint64_t start = window_offset(&reader->file);
	bool found;

	TRY(resynchronize(reader, &found));

	const uint64_t skipped = window_offset(&reader->file) - start;

	if (fault || found)
		damages_add(reader->damages, start, skipped,
			    fault ? fault : "a record's size passes the end of the data");
	else
		mark_cut(reader, start, skipped);
	lose_decoder(reader);
	return NULL;
}

/* The source has ended inside what claims to be a record. */
static struct error *finish_cut_record(struct reader *reader)
{
	struct window *window = &reader->file;
	struct cursor rest =
		cursor_over(window_bytes(window), window_left(window), reader->events->swap);
	const uint32_t type = cursor_u32(&rest);

	cursor_u32(&rest);
	if (rest.overrun || !is_compressed(type))
		return skip_damage(reader, NULL);
	mark_cut(reader, window_offset(window), window_left(window));
	start_unpacking(reader, type, rest, window_offset(window));
	window->position = window->block->size;
	return NULL;
}

static struct error *fill_record(struct reader *reader)
{
	TRY(fill(reader, RECORD_HEADER_SIZE));
	if (window_left(&reader->file) < RECORD_HEADER_SIZE)
		return NULL;
	return fill(reader,
		    record_header_read(window_bytes(&reader->file), reader->events->swap).size);
}

static void take_in_container(struct reader *reader, const struct record *record)
{
	reader->attachment = record_attachment_size(record);
	if (record->type == RECORD_AUXTRACE)
		reader->aux_bytes += reader->attachment;
	if (is_compressed(record->type))
		start_unpacking(reader, record->type, record->body, record->offset);
}

/* Gives the next record of the file, or leaves record->bytes NULL after dealing with damage. */
static inline struct error *next_in_file(struct reader *reader, struct record *record)
{
	struct window *window = &reader->file;
	size_t size = whole_size(reader, window);

	if (UNLIKELY(!size)) {
		record->bytes = NULL;
		TRY(fill_record(reader));
		if (!(size = whole_size(reader, window)))
			return window_left(window) ? finish_cut_record(reader) : NULL;
	}

	const char *fault = decode(reader, window, size, record);

	if (!fault && UNLIKELY(!framing_is_plain(record))) {
		TRY(fill(reader, FRAMING_LOOKAHEAD));
		decode(reader, window, size, record);
		fault = framing_judge(reader->events, record, window_left(window));
	}
	if (UNLIKELY(fault)) {
		record->bytes = NULL;
		return skip_damage(reader, fault);
	}
	accept(reader, window, record);
	if (UNLIKELY(record->type >= RECORD_HEADER_ATTR))
		take_in_container(reader, record);
	return NULL;
}

struct error *reader_next(struct reader *reader, struct record *record)
{
	if (UNLIKELY(reader->attachment))
		TRY(skip_attachment(reader));
	for (;;) {
		if (reader->decoder) {
			TRY(next_unpacked(reader, record));
			if (record->bytes)
				return NULL;
		}
		if (UNLIKELY(reader->at_end && !window_left(&reader->file)))
			break;
		TRY(next_in_file(reader, record));
		if (LIKELY(record->bytes))
			return NULL;
	}
	if (reader->decoder && window_left(&reader->unpacked) && !reader->is_cut)
		damages_add(
			reader->damages, reader->packed_offset, window_left(&reader->unpacked),
			"the recorder left the last compressed block unwritten, as perf's -z can: "
			"the data stops");
	record->bytes = NULL;
	return NULL;
}

/* False unless the bytes start with a whole sample of a simple format. */
static inline bool skim(const struct events *events, const uint8_t *bytes, size_t left,
			struct skimmed_sample *sample)
{
	if (left < RECORD_HEADER_SIZE)
		return false;

	const struct record_header header = record_header_read(bytes, false);

	if (header.type != PERF_RECORD_SAMPLE || header.size < RECORD_HEADER_SIZE ||
	    header.size > left)
		return false;

	const struct cursor body =
		cursor_over(bytes + RECORD_HEADER_SIZE, header.size - RECORD_HEADER_SIZE, false);

	sample->entry.size = header.size;
	sample->entry.changes_machine = false;
	sample->event = events_identify(events, body, events->id_from_start);
	return sample->event && sample_skim(body, &sample->event->format, &sample->entry.time);
}

size_t reader_skim(struct reader *reader, struct skimmed_sample *restrict samples, size_t most)
{
	struct window *window = reader->decoder ? &reader->unpacked : &reader->file;
	const uint8_t *const bytes = window->block->bytes;
	const size_t size = window->block->size;
	size_t position = window->position, count = 0;

	if (reader->attachment || reader->events->swap)
		return 0;
	while (count < most &&
	       skim(reader->events, bytes + position, size - position, &samples[count])) {
		/* Each record's place depends on the one before it, so the CPU cannot see far
		 * ahead. */
#pragma GCC unroll 4
		for (size_t line = 0; line < 4; line++)
			prefetch(bytes + position + 2 * KIB + line * CACHE_LINE_SIZE);
		samples[count].entry.position = (uint32_t)position;
		position += samples[count++].entry.size;
	}
	window->position = position;
	if (count)
		reader->block = window->block;
	return count;
}
