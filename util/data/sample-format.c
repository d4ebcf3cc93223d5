#include "util/data/sample-format.h"

#define TAIL_WORDS                                                               \
	(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | \
	 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |  \
	 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

static uint8_t place(struct sample_format *format, uint64_t *unplaced, uint64_t field)
{
	if (!(*unplaced & field))
		return FIELD_ABSENT;
	*unplaced &= ~field;
	format->head_size += sizeof(uint64_t);
	return format->head_size - sizeof(uint64_t);
}

struct sample_format sample_format_of(uint64_t fields)
{
	struct sample_format format = { .fields = fields };
	const uint8_t identifier = place(&format, &fields, PERF_SAMPLE_IDENTIFIER);

	format.ip = place(&format, &fields, PERF_SAMPLE_IP);
	format.task = place(&format, &fields, PERF_SAMPLE_TID);
	format.time = place(&format, &fields, PERF_SAMPLE_TIME);
	format.address = place(&format, &fields, PERF_SAMPLE_ADDR);
	format.id = place(&format, &fields, PERF_SAMPLE_ID);
	format.id = MIN(format.id, identifier);
	format.stream_id = place(&format, &fields, PERF_SAMPLE_STREAM_ID);
	format.cpu = place(&format, &fields, PERF_SAMPLE_CPU);
	format.period = place(&format, &fields, PERF_SAMPLE_PERIOD);

	/* The two kinds of weight are one word. */
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		fields &= ~(uint64_t)PERF_SAMPLE_WEIGHT;
	format.is_simple = !(fields & ~(TAIL_WORDS | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW));
	format.tail_size = (uint8_t)(sizeof(uint64_t) * __builtin_popcountll(fields & TAIL_WORDS));
	return format;
}
