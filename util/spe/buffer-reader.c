#include "util/spe/buffer-reader.h"

void spe_reader_init(struct spe_reader *reader, const struct spe_buffer *buffer, size_t window_size,
		     struct damages *damages)
{
	const size_t capacity = MIN(buffer->size + 1, MAX(window_size, 2 * SPE_RECORD_MAX_SIZE));

	*reader = (struct spe_reader){
		.buffer = buffer,
		.damages = damages,
		.window = xmalloc(capacity),
		.capacity = capacity,
		.first_header = SPE_HEADER_INSTRUCTION,
	};
	reader->unread = cursor_over(reader->window, 0, false);
}

void spe_reader_deinit(struct spe_reader *reader)
{
	free(TAKE(reader->window));
}

/* Gives up the bytes from `start` to the cursor. */
static void skip(struct spe_reader *reader, const uint8_t *start, const char *fault)
{
	if (!reader->fault) {
		const uint64_t back = (uint64_t)(reader->unread.end - start);

		reader->fault = fault;
		reader->fault_offset = reader->end_offset - MIN(back, reader->end_offset);
		reader->skipped = 0;
	}
	reader->skipped += (uint64_t)(reader->unread.at - start);
}

static void report_damage(struct spe_reader *reader)
{
	if (UNLIKELY(reader->fault))
		damages_add(reader->damages, reader->fault_offset, reader->skipped,
			    TAKE(reader->fault));
}

static void drop_unfinished(struct spe_reader *reader)
{
	const uint8_t *start = reader->unread.at;

	reader->unread.at = reader->unread.end;
	if (start < reader->unread.end)
		skip(reader, start, "the Arm SPE trace breaks off inside a record");
}

/* Reads on, after the unread bytes. False in `has_more` at the buffer's end. */
static struct error *refill(struct spe_reader *reader, bool *has_more)
{
	const struct spe_buffer *buffer = reader->buffer;

	while (reader->chunk < buffer->chunks.count &&
	       reader->chunk_read == buffer->chunks.items[reader->chunk].size) {
		reader->chunk++;
		reader->chunk_read = 0;
	}
	*has_more = reader->chunk < buffer->chunks.count;
	if (!*has_more) {
		drop_unfinished(reader);
		return NULL;
	}

	const struct spe_chunk *chunk = &buffer->chunks.items[reader->chunk];

	if (!reader->chunk_read && chunk->position > reader->end_position)
		drop_unfinished(reader);

	const size_t kept = cursor_left(&reader->unread);
	size_t got;

	memmove(reader->window, reader->unread.at, kept);
	TRY(source_read(chunk->source, chunk->offset + reader->chunk_read, reader->window + kept,
			MIN(reader->capacity - kept, chunk->size - reader->chunk_read), &got));
	reader->unread = cursor_over(reader->window, kept + got, false);
	reader->chunk_read += got;
	reader->bytes_read += got;
	reader->end_offset = chunk->offset + reader->chunk_read;
	reader->end_position = chunk->position + reader->chunk_read;
	return NULL;
}

static inline void pass_padding(struct cursor *unread)
{
	const uint8_t *at = unread->at;

	while (unread->end - at >= 8 && !*(const unaligned_u64 *)at)
		at += 8;
	while (at < unread->end && !*at)
		at++;
	unread->at = at;
}

/* A core writes its packets in one order, so the next record starts as the last sound one did. */
static void seek_record(struct spe_reader *reader)
{
	const uint8_t *start = reader->unread.at;

	reader->unread.at = memchr(start, reader->first_header, cursor_left(&reader->unread))
				    ?: reader->unread.end;
	skip(reader, start, reader->fault);
}

/* What follows damage may be the tail of a record, or a payload that only looks like packets. */
static bool is_convincing(const struct spe_record *record)
{
	return spe_record_has(record, SPE_INSTRUCTION) && spe_record_has(record, SPE_OPERATION) &&
	       !(record->fields[SPE_INSTRUCTION] & (UINT64_C(0xf) << 56 | 3));
}

struct error *spe_reader_next(struct spe_reader *reader, struct spe_record *record)
{
	struct cursor *unread = &reader->unread;

	for (bool has_more = true; has_more;) {
		if (UNLIKELY(reader->fault))
			seek_record(reader);
		else
			pass_padding(unread);

		const uint8_t *start = unread->at;
		const enum spe_outcome outcome =
			spe_record_read(unread, reader->end_position - cursor_left(unread), record);

		if (LIKELY(outcome == SPE_WHOLE && (!reader->fault || is_convincing(record)))) {
			reader->first_header = *start;
			report_damage(reader);
			return NULL;
		}
		if (outcome == SPE_CUT) {
			TRY(refill(reader, &has_more));
		} else if (outcome != SPE_FILLER || reader->fault) {
			unread->at += unread->at == start;
			skip(reader, start,
			     outcome == SPE_BAD_HEADER ? "an Arm SPE record has an unknown packet"
						       : "an Arm SPE record has no end");
		}
	}
	report_damage(reader);
	record->present = 0;
	return NULL;
}
