#include "util/data/layout.h"

#define TAIL_WORDS                                                               \
	(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | \
	 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |  \
	 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

static uint8_t place(struct sample_layout *layout, uint64_t *unplaced, uint64_t field)
{
	if (!(*unplaced & field))
		return FIELD_ABSENT;
	*unplaced &= ~field;
	layout->head_size += sizeof(uint64_t);
	return layout->head_size - sizeof(uint64_t);
}

struct sample_layout sample_layout_of(uint64_t fields)
{
	struct sample_layout layout = { .fields = fields };
	const uint8_t identifier = place(&layout, &fields, PERF_SAMPLE_IDENTIFIER);

	layout.ip = place(&layout, &fields, PERF_SAMPLE_IP);
	layout.task = place(&layout, &fields, PERF_SAMPLE_TID);
	layout.time = place(&layout, &fields, PERF_SAMPLE_TIME);
	layout.address = place(&layout, &fields, PERF_SAMPLE_ADDR);
	layout.id = place(&layout, &fields, PERF_SAMPLE_ID);
	layout.id = MIN(layout.id, identifier);
	layout.stream_id = place(&layout, &fields, PERF_SAMPLE_STREAM_ID);
	layout.cpu = place(&layout, &fields, PERF_SAMPLE_CPU);
	layout.period = place(&layout, &fields, PERF_SAMPLE_PERIOD);

	/* The two kinds of weight are one word. */
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		fields &= ~(uint64_t)PERF_SAMPLE_WEIGHT;
	layout.is_simple = !(fields & ~(TAIL_WORDS | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW));
	layout.tail_size = (uint8_t)(sizeof(uint64_t) * __builtin_popcountll(fields & TAIL_WORDS));
	return layout;
}
