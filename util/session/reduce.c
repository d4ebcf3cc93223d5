#include "util/session/reduce.h"

#include "util/base/table.h"
#include "util/session/stream.h"

#define PLACE_BITS 14
#define PLACES (1 << PLACE_BITS)

/* A batch of periods below this cannot pass 2^64. */
#define PERIOD_LIMIT (UINT64_MAX / BATCH_RECORDS)

_Static_assert(BATCH_RECORDS < UINT16_MAX, "places in a batch take 16 bits");

/* It stays in the processor's first caches. */
struct reducer {
	uint16_t sum_at[PLACES];
	uint64_t hashes[BATCH_RECORDS]; /* by sum */
};

/* A counter's value means something only after the one before it. */
static bool stands_alone(const struct record *record)
{
	return record->event && !record->event->swap && !event_has_sleep_in_raw(record->event) &&
	       !record->sample.reads.count && record->sample.period < PERIOD_LIMIT &&
	       record->sample.at.time < FIRST_MADE_UP_TIME;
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

/*
 * Whether a sample repeats is a toss-up, so this does without a branch: it starts a new sum, and
 * then adds to that or to the known one. Where two kinds share a place, one merely gets more sums.
 */
static inline void add_sample(struct reducer *reducer, struct reduction *reduction,
			      const struct sample *sample, uint16_t place, uint64_t hash)
{
	const size_t count = reduction->sums.count;
	uint16_t *slot = &reducer->sum_at[hash % PLACES];

	reducer->hashes[count] = hash;
	reduction->sums.items[count] = (struct alike_sum){ .pid = sample->at.pid,
							   .tid = sample->at.tid,
							   .event = sample->event->index,
							   .first = place };

	const size_t index = reducer->hashes[*slot] == hash ? *slot : count;
	struct alike_sum *sum = &reduction->sums.items[index];

	*slot = (uint16_t)index;
	sum->period += sample->period;
	sum->last_time = MAX(sum->last_time, sample->at.time);
	sum->samples++;
	reduction->sums.count += index == count;
}

bool reduction_fill(struct reduction *reduction, const struct batch *batch,
		    const struct events *events, enum sample_likeness likeness)
{
	struct reducer reducer;
	struct record record = { 0 };
	const struct sample *sample = &record.sample;

	memset(reducer.sum_at, 0, sizeof(reducer.sum_at));
	reduction->sums.count = reduction->period = reduction->latest_time = reduction->rounds = 0;
	vector_reserve(&reduction->sums, batch->count);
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
		const bool may_repeat =
			likeness == ALIKE_BY_ADDRESS ||
			(likeness == ALIKE_BY_CHAIN && record.event->format.is_simple);

		add_sample(&reducer, reduction, sample, (uint16_t)i,
			   may_repeat ? hash_sample(sample, likeness) : i);
	}
	reduction->samples = batch->count - reduction->rounds;
	return true;
}

void reduction_deinit(struct reduction *reduction)
{
	vector_deinit(&reduction->sums);
}
