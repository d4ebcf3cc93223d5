#include "util/data/framing.h"

/* Bytes that happen to look like a record are told from one by what follows them. */
#define RECORDS_TO_CONFIRM 2

enum place {
	PLACE_NONSENSE,
	PLACE_END,	 /* too few bytes are left to tell */
	PLACE_PLAUSIBLE, /* a header, with a body that we cannot check */
	PLACE_CHECKED,	 /* a record whose fields fill its size */
};

static enum place examine(const struct events *events, const uint8_t *bytes, size_t size,
			  size_t *length)
{
	struct record record;

	if (size < RECORD_HEADER_SIZE)
		return PLACE_END;

	const struct record_header header = record_header_read(bytes, events->swap);

	*length = header.size;
	if (!header.type || header.size < RECORD_HEADER_SIZE ||
	    (header.type > UINT16_MAX && (header.misc || header.size % 8)))
		return PLACE_NONSENSE;
	if (header.size > size)
		return record_type_name(header.type) ? PLACE_END : PLACE_NONSENSE;
	if (record_decode(events, bytes, NULL, &record))
		return PLACE_NONSENSE;
	if (record.event)
		return header.size % 4		   ? PLACE_NONSENSE
		       : framing_is_plain(&record) ? PLACE_CHECKED
						   : PLACE_PLAUSIBLE;
	if (record.type == RECORD_FINISHED_ROUND)
		return header.misc ? PLACE_NONSENSE : PLACE_CHECKED;
	return PLACE_PLAUSIBLE;
}

/* A sample that fills its size exactly, with a known id or stack, is evidence enough. */
static bool starts_sound_records(const struct events *events, const uint8_t *bytes, size_t size)
{
	size_t length = 0;

	if (examine(events, bytes, size, &length) != PLACE_CHECKED)
		return false;
	if (record_header_read(bytes, events->swap).type == PERF_RECORD_SAMPLE)
		return true;
	for (int i = 0; i < RECORDS_TO_CONFIRM; i++) {
		bytes += length;
		size -= length;

		const enum place place = examine(events, bytes, size, &length);

		if (place == PLACE_NONSENSE || place == PLACE_END)
			return place == PLACE_END;
		if (place == PLACE_CHECKED)
			break;
	}
	return true;
}

/* Rules out nearly every place at a fraction of what examine() costs. */
static bool may_start_known_record(const uint8_t *bytes, bool swap)
{
	uint32_t type;

	memcpy(&type, bytes, sizeof(type));
	return (swap ? __builtin_bswap32(type) : type) - 1 < RECORD_TYPE_COUNT - 1;
}

size_t framing_find(const struct events *events, const uint8_t *bytes, size_t size, size_t limit)
{
	const size_t end =
		size < RECORD_HEADER_SIZE ? 0 : MIN(limit, size - RECORD_HEADER_SIZE + 1);
	const bool swap = events->swap;

	for (size_t at = 0; at < end; at++) {
		if (UNLIKELY(may_start_known_record(bytes + at, swap)) &&
		    starts_sound_records(events, bytes + at, size - at))
			return at;
	}
	return limit;
}

const char *framing_judge(const struct events *events, const struct record *record, size_t size)
{
	const size_t known = record->event ? record->size - record->unread : RECORD_HEADER_SIZE;
	const size_t doubtful = record->size - known;
	size_t length;

	if (!record->recorded_type)
		return "a record has type 0";
	if (framing_find(events, record->bytes + known, size - known, doubtful) < doubtful)
		return "a record's size takes in the records after it";
	if (!record->event && examine(events, record->bytes + record->size, size - record->size,
				      &length) == PLACE_NONSENSE)
		return "an unknown record leads to no other";
	return NULL;
}
