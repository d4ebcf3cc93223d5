#include "util/session/reduce.h"

#include "util/base/table.h"
#include "util/session/stream.h"

#define PLACE_BITS 14
#define PLACES (1 << PLACE_BITS)

/* A batch of periods below this cannot pass 2^64. */
#define PERIOD_LIMIT (UINT64_MAX / BATCH_RECORDS)

_Static_assert(PLACES > BATCH_RECORDS && BATCH_RECORDS < UINT16_MAX, "the table cannot fill up");

/* Its table stays in the processor's first caches, and needs no emptying between runs. */
struct reducer {
	struct reduction *reduction;
	struct sample_run run;
	uint16_t sum_at[PLACES];	/* counted from 1; those of earlier runs are passed over */
	uint64_t hashes[BATCH_RECORDS]; /* by sum */
};

/* Other samples hold what tells each from all others: registers, counters or a time asleep. */
static bool may_repeat(const struct event *event)
{
	return event->format.is_simple && !event->swap && !event_has_sleep_in_raw(event);
}

bool reduction_is_possible(const struct events *events)
{
	vector_for_each(event, &events->list) {
		if (may_repeat(*event))
			return !events->has_late_user_data;
	}
	return false;
}

static inline uint64_t hash_sample(const struct sample *sample, enum sample_likeness likeness)
{
	const uint64_t hash = hash_pair(
		hash_pair((uint64_t)sample->event->index << 16 | sample->misc, sample->ip),
		(uint64_t)sample->at.pid << 32 | (uint32_t)sample->at.tid);

	if (likeness == ALIKE_BY_ADDRESS)
		return hash;
	return hash ^ hash_bytes(sample->callchain, sample->callchain_length * sizeof(uint64_t));
}

static inline void add_sample(struct reducer *reducer, const struct sample *sample, uint32_t index,
			      uint64_t hash)
{
	struct reduction *reduction = reducer->reduction;
	struct sample_run *run = &reducer->run;
	size_t at = hash % PLACES;

	run->period += sample->period;
	run->latest_time = MAX(run->latest_time, sample->at.time);
	for (; reducer->sum_at[at] > run->first_sum; at = (at + 1) % PLACES) {
		const size_t known = reducer->sum_at[at] - 1U;

		if (reducer->hashes[known] == hash) {
			reduction->sums.items[known].period += sample->period;
			reduction->sums.items[known].repeats++;
			return;
		}
	}
	reducer->hashes[reduction->sums.count] = hash;
	vector_push(&reduction->sums,
		    (struct alike_sum){ sample->period, sample->at.pid, sample->at.tid, index });
	reducer->sum_at[at] = (uint16_t)reduction->sums.count;
}

/* Ends the run before this record, and starts the next after it. */
static void cut_run(struct reducer *reducer, uint32_t index)
{
	struct sample_run *run = &reducer->run;
	const uint32_t sums = (uint32_t)reducer->reduction->sums.count;

	run->end = index;
	run->end_sum = sums;
	if (run->first < run->end)
		vector_push(&reducer->reduction->runs, *run);
	*run = (struct sample_run){ .first = index + 1, .first_sum = sums };
}

void reduction_fill(struct reduction *reduction, const struct batch *batch,
		    const struct events *events, enum sample_likeness likeness)
{
	AUTO_FREE struct reducer *reducer = NEW(struct reducer);
	struct record record = { 0 };
	const struct sample *sample = &record.sample;

	reducer->reduction = reduction;
	reduction->runs.count = reduction->sums.count = 0;
	for (uint32_t i = 0; i < batch->count; i++) {
		batch_decode(batch, i, events, NULL, &record);
		if (LIKELY(record.type == PERF_RECORD_SAMPLE && record.event &&
			   may_repeat(record.event) && sample->period < PERIOD_LIMIT))
			add_sample(reducer, sample, i, hash_sample(sample, likeness));
		else
			cut_run(reducer, i);
	}
	cut_run(reducer, (uint32_t)batch->count);
}

void reduction_deinit(struct reduction *reduction)
{
	vector_deinit(&reduction->runs);
	vector_deinit(&reduction->sums);
}
