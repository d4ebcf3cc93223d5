/*
 * Where a recording's SPE trace lies, and what decoding it needs. A chunk of the trace is written
 * long after the moments that it describes, so this takes a pass of its own.
 */
#pragma once

#include "util/data/recording.h"
#include "util/spe/data-source.h"
#include "util/spe/tenants.h"

struct spe_chunk {
	struct source *source;
	uint64_t offset, size; /* in the source */
	uint64_t position;     /* in the buffer's stream */
};

/* What one CPU or one thread wrote. */
struct spe_buffer {
	int32_t cpu, tid; /* either may be -1 */
	struct spe_core core;
	VECTOR(struct spe_chunk) chunks;
	uint64_t size;
	uint64_t exit_offset; /* of its thread's EXIT, in a recording without times; else 0 */
};

/* From the timer's ticks to the recording's nanoseconds. */
struct spe_clock {
	uint64_t shift, multiplier, zero; /* the multiplier is 0 if they are not known */
	uint64_t base, mask;		  /* for a timer of fewer than 64 bits */
};

struct spe_index {
	VECTOR(struct spe_buffer *) buffers;
	uint64_t size;
	bool has_times; /* the recording's other records do */
	struct spe_clock clock;
	struct tenants tenants;
	uint64_t truncations, partial_records, collisions; /* AUX records with each flag */
	struct damages damages;
};

/* A pipe is first copied into a temporary file. The index always needs spe_index_deinit(). */
MUST_CHECK struct error *spe_index_read(struct spe_index *index, struct recording *recording);
void spe_index_deinit(struct spe_index *index);

static inline uint64_t spe_clock_convert(const struct spe_clock *clock, uint64_t ticks)
{
	const uint64_t whole = clock->base + ((ticks - clock->base) & clock->mask);

	return clock->zero +
	       (uint64_t)((unsigned __int128)whole * clock->multiplier >> clock->shift);
}
