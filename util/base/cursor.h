/*
 * The checked cursor, through which untrusted bytes are read. A read past the end gives zero or
 * NULL and marks the cursor as overrun, so a parser reads a group of fields and checks once.
 */
#pragma once

#include "util/base/compiler.h"

#include <string.h>

struct cursor {
	const uint8_t *at, *end;
	bool swap; /* the bytes are not in this machine's order */
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool swap)
{
	return (struct cursor){ .at = bytes, .end = (const uint8_t *)bytes + size, .swap = swap };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
	cursor->overrun = true;
	cursor->at = cursor->end;
}

/* Steps over `size` bytes and returns their start. */
static inline const void *cursor_take(struct cursor *cursor, uint64_t size)
{
	if (UNLIKELY(size > cursor_left(cursor))) {
		cursor_fail(cursor);
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

/* Passes on a count read from the input if that many items of at least `size` bytes can follow. */
static inline size_t cursor_count(struct cursor *cursor, uint64_t count, size_t size)
{
	if (LIKELY(count <= cursor_left(cursor) / size))
		return count;
	cursor_fail(cursor);
	return 0;
}

/* Steps over `size` bytes and returns a cursor that spans only them. */
static inline struct cursor cursor_split(struct cursor *cursor, uint64_t size)
{
	const void *start = cursor_take(cursor, size);

	return start ? cursor_over(start, size, cursor->swap) : *cursor;
}

#define DEFINE_CURSOR_READ(name, type, swapped)                               \
	static inline type name(struct cursor *cursor)                        \
	{                                                                     \
		type value;                                                   \
		if (UNLIKELY(cursor_left(cursor) < sizeof(value))) {          \
			cursor_fail(cursor);                                  \
			return 0;                                             \
		}                                                             \
		memcpy(&value, cursor->at, sizeof(value));                    \
		cursor->at += sizeof(value);                                  \
		return UNLIKELY(cursor->swap) ? (type)swapped(value) : value; \
	}

DEFINE_CURSOR_READ(cursor_u8, uint8_t, (uint8_t))
DEFINE_CURSOR_READ(cursor_u16, uint16_t, __builtin_bswap16)
DEFINE_CURSOR_READ(cursor_u32, uint32_t, __builtin_bswap32)
DEFINE_CURSOR_READ(cursor_u64, uint64_t, __builtin_bswap64)

static inline int32_t cursor_s32(struct cursor *cursor)
{
	return (int32_t)cursor_u32(cursor);
}

/* A pointer or the like, of 4 or 8 bytes. */
static inline uint64_t cursor_word(struct cursor *cursor, size_t size)
{
	return size == sizeof(uint64_t) ? cursor_u64(cursor) : cursor_u32(cursor);
}

/* Seven bits in each byte, the lowest first. A number of more than ten bytes overruns. */
static inline uint64_t cursor_uleb128(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		const uint8_t byte = cursor_u8(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	cursor_fail(cursor);
	return 0;
}

/* Steps over a string and its NUL. Without a NUL it overruns and gives "". */
static inline const char *cursor_string(struct cursor *cursor)
{
	const size_t length = strnlen((const char *)cursor->at, cursor_left(cursor));
	const char *text = cursor_take(cursor, length + 1);

	return text ? text : "";
}
