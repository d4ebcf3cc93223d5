/* perf's ways to write dates and times. */
#pragma once

#include "util/base/strbuf.h"

/* The local time, with 6 or 9 decimals: "2024-03-01 12:09:46.409308". */
void add_time_of_day(struct strbuf *out, uint64_t nanoseconds, int decimals);

/* Seconds, cut to 6 or 9 decimals. */
static inline void add_seconds(struct strbuf *out, uint64_t nanoseconds, int decimals, int width)
{
	strbuf_add_decimal(out, decimals == 9 ? nanoseconds : nanoseconds / NS_PER_US, decimals,
			   width);
}
