#include "util/session/reduce.h"

#include "util/base/table.h"
#include "util/session/stream.h"

#define PLACE_BITS 14
#define PLACES (1 << PLACE_BITS)

/* A batch of periods below this cannot pass 2^64. */
#define PERIOD_LIMIT (UINT64_MAX / BATCH_RECORDS)

_Static_assert(PLACES > BATCH_RECORDS && BATCH_RECORDS < UINT16_MAX, "the table cannot fill up");

/* It stays in the processor's first caches. */
struct reducer {
	uint16_t sum_at[PLACES];	/* counted from 1 */
	uint64_t hashes[BATCH_RECORDS]; /* by sum */
};

/* A counter's value means something only after the one before it. */
static bool stands_alone(const struct record *record)
{
	return record->event && !record->event->swap && !event_has_sleep_in_raw(record->event) &&
	       !record->sample.reads.count && record->sample.period < PERIOD_LIMIT && record->sample.at.time < FIRST_MADE_UP_TIME;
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

/* False if the sample is the first of its kind, whose sum the caller then adds. */
static inline bool add_to_alike(struct reducer *reducer, struct reduction *reduction,
				const struct sample *sample, uint64_t hash)
{
	size_t at = hash % PLACES;

	for (; reducer->sum_at[at]; at = (at + 1) % PLACES) {
		const size_t known = reducer->sum_at[at] - 1U;

		if (reducer->hashes[known] == hash) {
			struct alike_sum *sum = &reduction->sums.items[known];

			sum->period += sample->period;
			sum->last_time = MAX(sum->last_time, sample->at.time);
			sum->repeats++;
			return true;
		}
	}
	reducer->hashes[reduction->sums.count] = hash;
	reducer->sum_at[at] = (uint16_t)(reduction->sums.count + 1);
	return false;
}

bool reduction_fill(struct reduction *reduction, const struct batch *batch,
		    const struct events *events, enum sample_likeness likeness)
{
	struct reducer reducer;
	struct record record = { 0 };
	const struct sample *sample = &record.sample;

	memset(reducer.sum_at, 0, sizeof(reducer.sum_at));
	reduction->sums.count = reduction->period = reduction->latest_time = reduction->rounds = 0;
	for (size_t i = 0; i < batch->count; i++) {
		batch_decode(batch, i, events, NULL, &record);
		if (UNLIKELY(record.type != PERF_RECORD_SAMPLE)) {
			reduction->rounds++;
			continue;
		}
		if (UNLIKELY(!stands_alone(&record)))
			return false;
		reduction->period += sample->period;
		reduction->latest_time = MAX(reduction->latest_time, sample->at.time);

		/* Registers, branches or a copy of the stack tell a sample from all others. */
		const bool may_repeat = likeness == ALIKE_BY_ADDRESS ||
					(likeness == ALIKE_BY_CHAIN && record.event->format.is_simple);

		if (!may_repeat ||
		    !add_to_alike(&reducer, reduction, sample, hash_sample(sample, likeness)))
			vector_push(&reduction->sums,
				    (struct alike_sum){ sample->period, sample->at.time, sample->at.pid, sample->at.tid,
							record.event->index, (uint16_t)i });
	}
	reduction->samples = batch->count - reduction->rounds;
	return true;
}

void reduction_deinit(struct reduction *reduction)
{
	vector_deinit(&reduction->sums);
}
