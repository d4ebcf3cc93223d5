/* perf's ways to write dates and lists of numbers. */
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

/* Writes rising numbers as "0-23,32". It starts with only `out` set. */
struct run_writer {
	struct strbuf *out;
	uint64_t first, last;
	bool started;
};

void run_writer_add(struct run_writer *writer, uint64_t number);
void run_writer_add_bits(struct run_writer *writer, uint64_t first_number, uint64_t bits);
void run_writer_finish(struct run_writer *writer);
