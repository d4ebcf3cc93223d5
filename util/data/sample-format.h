/* Where a sample's fixed fields lie, worked out once for each event. */
#pragma once

#include "util/data/format.h"

#define FIELD_ABSENT UINT8_MAX

struct sample_format {
	uint64_t fields; /* PERF_SAMPLE_* */

	/* Offsets in the head: the fields before the first of varying size. */
	uint8_t id, ip, task, time, address, stream_id, cpu, period;
	uint8_t head_size;

	/* Only a callchain and raw data vary in size, and `tail_size` bytes follow them. */
	bool is_simple;
	uint8_t tail_size;
};

struct sample_format sample_format_of(uint64_t fields);
