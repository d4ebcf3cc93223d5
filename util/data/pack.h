/* Fields of perf.data, appended to a buffer in this machine's byte order. */
#pragma once

#include "util/base/strbuf.h"
#include "util/data/record.h"

/* The pid of what belongs to the machine itself. */
#define HOST_PID UINT32_MAX

#define STRING_ALIGNMENT 64

static inline void pack_u32(struct strbuf *out, uint32_t value)
{
	strbuf_add(out, &value, sizeof(value));
}

static inline void pack_u64(struct strbuf *out, uint64_t value)
{
	strbuf_add(out, &value, sizeof(value));
}

/* The text and a NUL, padded to whole words. */
static inline void pack_text(struct strbuf *out, const char *text)
{
	const size_t length = strlen(text);

	strbuf_add(out, text, length);
	strbuf_repeat(out, '\0', (ptrdiff_t)(sizeof(uint64_t) - length % sizeof(uint64_t)));
}

/* What an MMAP2 record has between its header and its trailer. */
static inline void pack_map_fields(struct strbuf *out, const struct mmap_record *map)
{
	pack_u32(out, (uint32_t)map->pid);
	pack_u32(out, (uint32_t)map->tid);
	pack_u64(out, map->start);
	pack_u64(out, map->length);
	pack_u64(out, map->page_offset);
	pack_u32(out, map->file.major);
	pack_u32(out, map->file.minor);
	pack_u64(out, map->file.inode);
	pack_u64(out, map->file.generation);
	pack_u32(out, map->protection);
	pack_u32(out, map->flags);
	pack_text(out, map->path);
}

/* A feature's string. perf misjudges a section's end unless the padding is its own. */
static inline void pack_string(struct strbuf *out, const char *text)
{
	const size_t length = strlen(text), size = roundup(length + 1, STRING_ALIGNMENT);

	pack_u32(out, (uint32_t)size);
	strbuf_add(out, text, length);
	strbuf_repeat(out, '\0', (ptrdiff_t)(size - length));
}

/* Leaves room for the number of items to come, and returns its place for pack_count_one(). */
static inline size_t pack_count(struct strbuf *out)
{
	pack_u32(out, 0);
	return out->length - sizeof(uint32_t);
}

static inline void pack_count_one(struct strbuf *out, size_t place)
{
	uint32_t count;

	memcpy(&count, out->bytes + place, sizeof(count));
	count++;
	memcpy(out->bytes + place, &count, sizeof(count));
}

/* Returns the record's place, for pack_record_end(). */
static inline size_t pack_record(struct strbuf *out, uint32_t type, uint16_t misc)
{
	const struct perf_event_header header = { .type = type, .misc = misc };

	strbuf_add(out, &header, sizeof(header));
	return out->length - sizeof(header);
}

/* Fills in the record's size. If it is too large, takes it back and returns false. */
static inline bool pack_record_end(struct strbuf *out, size_t place)
{
	const uint16_t size = (uint16_t)(out->length - place);

	if (out->length - place > RECORD_MAX_SIZE) {
		out->length = place;
		return false;
	}
	memcpy(out->bytes + place + offsetof(struct perf_event_header, size), &size, sizeof(size));
	return true;
}

static inline void pack_empty_record(struct strbuf *out, uint32_t type)
{
	pack_record_end(out, pack_record(out, type, 0));
}
