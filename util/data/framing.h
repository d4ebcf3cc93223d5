/* Where records start: telling a sound record from damage, and finding the next one after it. */
#pragma once

#include "util/data/record.h"

/* What framing_judge() and framing_find() want to see, if the input has that much. */
#define FRAMING_LOOKAHEAD (2 * (RECORD_MAX_SIZE + (size_t)1))

/* Whether a decoded record can be believed without looking at what surrounds it. */
static inline bool framing_is_plain(const struct record *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return record->event && !record->unread;
	return record->type != RECORD_UNKNOWN;
}

/*
 * Judges a decoded record that is not plain: one of unknown type or event, or with bytes to spare.
 * `size` bytes can be read from its start. Returns NULL, or what is wrong with it.
 */
const char *framing_judge(const struct events *events, const struct record *record, size_t size);

/* The first place below `limit` where sound records start, or `limit`. */
size_t framing_find(const struct events *events, const uint8_t *bytes, size_t size, size_t limit);
