/* Lists of numbers such as "0-3,8": CPUs, pids, priorities. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

struct range {
	uint64_t first, last; /* both included */
};

struct ranges {
	VECTOR(struct range) list;
};

/* Appends the list's ranges, whose numbers may not pass `most`. Fails with ERR_USAGE. */
MUST_CHECK struct error *ranges_parse(struct ranges *ranges, const char *text, uint64_t most);
bool ranges_contain(const struct ranges *ranges, uint64_t value);
void ranges_deinit(struct ranges *ranges);

/* What a filter wants: an empty list allows everything. */
static inline bool ranges_allow(const struct ranges *ranges, uint64_t value)
{
	return !ranges->list.count || ranges_contain(ranges, value);
}
