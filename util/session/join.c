#include "util/session/join.h"

#include "util/session/waits.h"

/* A user-data record of the current batch. */
struct batch_user_data {
	int32_t tid;
	uint64_t id;
	const uint8_t *bytes;
	size_t place;
	struct batch_user_data *next_alike;
	struct batch_user_data
		*upcoming; /* in the first of those alike: the next that has not gone by */
};

struct join {
	const struct events *events;
	struct user_data_stats *stats;
	struct look_ahead ahead;
	size_t next_outcome, next_unmatched;
	struct waits waits;

	VECTOR(struct batch_user_data) nearby;
	struct table nearby_by_id;
	size_t records_passed; /* in this batch */

	VECTOR(uint64_t) chain;
	struct machine *machine;
	struct swap_space space;
};

struct error *join_create(struct session *session, const struct stream_options *options,
			  struct join **result)
{
	struct join *join = *result = NEW(struct join);

	join->machine = &session->machine;
	join->events = &session->recording->events;
	join->stats = &session->stats.user_data;
	return look_ahead_read(&join->ahead, session->recording, session->dsos, options);
}

void join_destroy(struct join *join)
{
	look_ahead_deinit(&join->ahead);
	waits_deinit(&join->waits);
	vector_deinit(&join->nearby);
	table_deinit(&join->nearby_by_id);
	vector_deinit(&join->chain);
	free(join);
}

static bool same_nearby(const void *item, const void *wanted)
{
	const struct batch_user_data *a = item, *b = wanted;

	return a->tid == b->tid && a->id == b->id;
}

static uint64_t hash_nearby(const struct batch_user_data *key)
{
	return hash_pair(key->id, (uint32_t)key->tid);
}

static struct batch_user_data *first_alike(const struct join *join,
					   const struct batch_user_data *key)
{
	return table_find(&join->nearby_by_id, hash_nearby(key), same_nearby, key);
}

void join_begin_batch(struct join *join, const struct batch *batch)
{
	struct record record = { 0 };

	table_clear(&join->nearby_by_id);
	join->nearby.count = join->records_passed = 0;
	for (size_t i = 0; i < batch->count; i++) {
		if (record_header_read(batch->records[i].bytes, join->events->swap).type ==
		    PERF_RECORD_SAMPLE)
			continue;
		batch_decode(batch, i, join->events, NULL, &record);
		if (record_is_user_data(&record))
			vector_push(&join->nearby,
				    (struct batch_user_data){ record.at.tid,
							      record.sample.user_data_id,
							      record.bytes, join->nearby.count });
	}
	/* Backwards, so that records with one id are linked in order. */
	for (size_t i = join->nearby.count; i--;) {
		struct batch_user_data *nearby = &join->nearby.items[i],
				       *listed = first_alike(join, nearby);

		if (!listed)
			table_add(&join->nearby_by_id, hash_nearby(nearby), listed = nearby);
		nearby->next_alike = listed->upcoming;
		listed->upcoming = nearby;
	}
}

static void find_record(struct join *join, struct wait *wait)
{
	if (join->next_outcome < join->ahead.waits.count &&
	    join->ahead.waits.items[join->next_outcome].wait_number == wait->number) {
		const struct wait_outcome *outcome = &join->ahead.waits.items[join->next_outcome++];

		wait->record = outcome->record;
		wait->maps = outcome->maps;
		return;
	}

	struct batch_user_data *listed =
		first_alike(join, &(struct batch_user_data){ wait->tid, wait->id });

	while (listed && listed->upcoming && listed->upcoming->place < join->records_passed)
		listed->upcoming = listed->upcoming->next_alike;
	if (listed && listed->upcoming)
		wait->record = listed->upcoming->bytes;
}

static void add_value(struct join *join, uint64_t value, const struct map *map)
{
	vector_push(&join->chain, value);
	vector_push(&join->machine->joined_maps, map);
}

static void merge_chain(struct join *join, struct sample *sample, const struct sample *part,
			const struct map *const *maps)
{
	size_t kept = sample->callchain_length;

	if (kept && sample->callchain[kept - 1] == (uint64_t)PERF_CONTEXT_USER)
		kept--;
	join->chain.count = join->machine->joined_maps.count = 0;
	for (size_t i = 0; i < kept; i++)
		add_value(join, sample->callchain[i], NULL);
	if (part->callchain[0] != (uint64_t)PERF_CONTEXT_USER)
		add_value(join, (uint64_t)PERF_CONTEXT_USER, NULL);
	for (size_t i = 0; i < part->callchain_length; i++)
		add_value(join, part->callchain[i], maps ? maps[i] : NULL);
	sample->callchain = join->chain.items;
	sample->callchain_length = join->chain.count;
	sample->has_joined_maps = maps;
}

static void merge_part(struct join *join, struct sample *sample, const struct wait *wait)
{
	struct record record;
	const struct sample *part = &record.sample;

	sample->user_part = wait->record ? USER_PART_JOINED : USER_PART_UNMATCHED;
	if (sample->event->user_data == USER_DATA_DEFERRED)
		sample->callchain_length -= 2; /* the marker and the cookie */
	if (!wait->record)
		return;
	record_decode(join->events, wait->record, &join->space, &record);
	if (part->callchain_length)
		merge_chain(join, sample, part, wait->maps);
	if (record.user_data_fields & PERF_SAMPLE_REGS_USER)
		sample->user_registers = part->user_registers;
	if (record.user_data_fields & PERF_SAMPLE_STACK_USER) {
		sample->user_stack = part->user_stack;
		sample->user_stack_size = part->user_stack_size;
		sample->user_stack_capacity = part->user_stack_capacity;
	}
}

void join_sample(struct join *join, struct sample *sample, bool merge)
{
	const struct latest_record *latest = waits_latest(&join->waits, sample->at.tid);
	struct wait past = { .record = (const uint8_t *)latest->bytes.bytes }, *wait = &past;
	bool is_new = false;

	if (!latest_record_has_id(latest, sample->user_data_id))
		wait = waits_enter(&join->waits, sample, &is_new);
	if (is_new)
		find_record(join, wait);
	join->stats->awaiting++;
	join->stats->joined += wait->record != NULL;
	join->stats->unmatched_samples += !wait->record;
	if (merge)
		merge_part(join, sample, wait);
}

enum user_data_fate join_record(struct join *join, const struct record *record)
{
	const struct latest_record *latest = waits_latest(&join->waits, record->at.tid);

	join->records_passed++;
	join->stats->records++;
	if (latest_record_has_id(latest, record->sample.user_data_id)) {
		join->stats->duplicate_records++;
		return USER_DATA_DUPLICATE;
	}
	free(waits_end(&join->waits, record));
	if (join->next_unmatched == join->ahead.unmatched_records.count ||
	    join->ahead.unmatched_records.items[join->next_unmatched] != latest->number)
		return USER_DATA_MATCHED;
	join->next_unmatched++;
	join->stats->unmatched_records++;
	return USER_DATA_UNMATCHED;
}

void join_fork(struct join *join, int32_t tid)
{
	waits_reuse_tid(&join->waits, tid);
}
