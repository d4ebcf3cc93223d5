/* Lists of numbers such as "0-3,8": CPUs, pids, priorities. */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"
#include "util/base/vector.h"

struct range {
	uint64_t first, last; /* both included */
};

struct ranges {
	VECTOR(struct range) list;
};

/* Appends the list's ranges, whose numbers may not pass `most`. Fails with ERR_USAGE. */
MUST_CHECK struct error *ranges_parse(struct ranges *ranges, const char *text, uint64_t most);

/* Sorts the ranges and joins those that overlap, so that no number lies in two. */
void ranges_merge(struct ranges *ranges);
bool ranges_contain(const struct ranges *ranges, uint64_t value);
void ranges_deinit(struct ranges *ranges);

/* What a filter wants: an empty list allows everything. */
static inline bool ranges_allow(const struct ranges *ranges, uint64_t value)
{
	return !ranges->list.count || ranges_contain(ranges, value);
}

/* Writes rising numbers as "0-23,32". It starts with only `out` set. */
struct range_writer {
	struct strbuf *out;
	uint64_t first, last;
	bool started;
};

void range_writer_add(struct range_writer *writer, uint64_t number);
void range_writer_add_bits(struct range_writer *writer, uint64_t first_number, uint64_t bits);
void range_writer_finish(struct range_writer *writer);
