#include "util/session/counter-totals.h"

struct counter_key {
	uint64_t id;
	uint32_t event_index;
	int32_t instance; /* tells apart the counters that share an id, or have none */
};

struct counter_total {
	struct counter_key key;
	uint64_t value;
};

void counter_totals_deinit(struct counter_totals *counters)
{
	table_deinit(&counters->totals);
	arena_deinit(&counters->arena);
}

static bool same_counter(const void *item, const void *wanted)
{
	return !memcmp(item, wanted, sizeof(struct counter_key));
}

static const struct event *event_of_counter(const struct events *events,
					    const struct sample *sample, size_t index, uint64_t id)
{
	const struct event *own = sample->event;

	if (!(sample->reads.format & PERF_FORMAT_GROUP))
		return own;
	if (sample->reads.format & PERF_FORMAT_ID)
		return events_with_id(events, id);
	index += own->leader->index;
	return index < events->list.count ? events->list.items[index] : NULL;
}

const struct event *counter_totals_advance(struct counter_totals *counters,
					   const struct events *events, const struct sample *sample,
					   size_t index, uint64_t *period)
{
	const struct counter_value read = sample_counter(sample, index);
	const struct event *event = event_of_counter(events, sample, index, read.id);

	if (!event)
		return NULL;

	struct counter_key key = { read.id ? read.id : sample->at.id, event->index };

	if (event->attr.flags & ATTR_INHERIT)
		key.instance = sample->at.tid;
	else if (!key.id)
		key.instance = sample->at.cpu;

	const uint64_t hash = hash_bytes(&key, sizeof(key));
	struct counter_total *total = table_find(&counters->totals, hash, same_counter, &key);

	if (!total) {
		total = ARENA_NEW(&counters->arena, struct counter_total);
		total->key = key;
		table_add(&counters->totals, hash, total);
	}
	/* A total that falls is a new thread's, under a reused tid. */
	*period = read.value >= total->value ? read.value - total->value : read.value;
	total->value = read.value;
	return event;
}
