#include "util/session/look-ahead.h"

#include "util/session/waits.h"

struct scout {
	struct look_ahead *result;
	const struct events *events;
	struct machine machine;
	struct waits waits;
	struct swap_space space;
};

static uint64_t maps_version(struct scout *scout, const struct sample *sample)
{
	return machine_thread_of_sample(&scout->machine, sample)->process->maps.version;
}

static void see_sample(struct scout *scout, const struct sample *sample, uint64_t batch)
{
	struct latest_record *latest = waits_latest(&scout->waits, sample->at.tid);
	bool is_new;

	if (latest_record_has_id(latest, sample->user_data_id)) {
		latest->is_used = true;
		return;
	}

	struct wait *wait = waits_enter(&scout->waits, sample, &is_new);

	if (is_new) {
		wait->batch = batch;
		wait->maps_version = maps_version(scout, sample);
	}
}

static void forget_latest(struct scout *scout, const struct latest_record *latest)
{
	if (latest->bytes.length && !latest->is_used)
		vector_push(&scout->result->unmatched_records, latest->number);
}

static const struct map *const *maps_of_chain(struct scout *scout, const struct sample *part)
{
	const struct thread *thread = machine_thread_of_sample(&scout->machine, part);
	const struct map **maps =
		ARENA_ARRAY(&scout->result->arena, const struct map *, part->callchain_length);

	for (size_t i = 0; i < part->callchain_length; i++)
		maps[i] = machine_find_map(&scout->machine, thread, MODE_USER, part->callchain[i]);
	return maps;
}

static void see_record(struct scout *scout, const struct record *record, uint64_t batch)
{
	const struct sample *part = &record->sample;
	const struct latest_record *latest = waits_latest(&scout->waits, part->at.tid);

	if (latest_record_has_id(latest, part->user_data_id))
		return;
	forget_latest(scout, latest);

	AUTO_FREE struct wait *wait = waits_end(&scout->waits, record);

	if (!wait)
		return;

	const bool remapped = wait->maps_version != maps_version(scout, part);

	if (remapped || wait->batch != batch)
		vector_push(&scout->result->waits,
			    (struct wait_outcome){
				    wait->number,
				    arena_copy(&scout->result->arena, record->bytes, record->size),
				    remapped ? maps_of_chain(scout, part) : NULL });
}

static struct error *see_batch(void *context, const struct batch *batch)
{
	struct scout *scout = context;
	struct record record = { 0 };

	for (size_t i = 0; i < batch->count; i++) {
		batch_decode(batch, i, scout->events, &scout->space, &record);
		machine_apply(&scout->machine, &record);
		if (record_is_user_data(&record)) {
			see_record(scout, &record, batch->number);
		} else if (record.type == PERF_RECORD_FORK) {
			forget_latest(scout, waits_latest(&scout->waits, record.task.tid));
			waits_reuse_tid(&scout->waits, record.task.tid);
		} else if (record.type == PERF_RECORD_SAMPLE && record.event &&
			   record.sample.user_part == USER_PART_AWAITED) {
			see_sample(scout, &record.sample, batch->number);
		}
	}
	return NULL;
}

static void finish(struct scout *scout)
{
	struct look_ahead *result = scout->result;
	const struct latest_record *latest;
	const struct wait *wait;

	table_for_each(wait, &scout->waits.open)
		vector_push(&result->waits, (struct wait_outcome){ wait->number });
	table_for_each(latest, &scout->waits.latest_of_tid)
		forget_latest(scout, latest);
	/* Both lists' items start with their number. */
	vector_sort(&result->waits, compare_u64);
	vector_sort(&result->unmatched_records, compare_u64);
	result->map_arena = scout->machine.store.arena;
	scout->machine.store.arena = (struct arena){ 0 };
}

struct error *look_ahead_run(struct look_ahead *result, struct recording *recording,
			     struct dsos *dsos, const struct stream_options *options)
{
	AUTO_FREE struct scout *scout = NEW(struct scout);

	TRY(error_wrap(recording_make_rereadable(recording), "%s", recording->name));
	scout->result = result;
	scout->events = &recording->events;
	machine_init(&scout->machine, dsos, recording);

	struct error *error = stream_run(recording, options, see_batch, scout, NULL);

	finish(scout);
	waits_deinit(&scout->waits);
	machine_deinit(&scout->machine);
	return error;
}

void look_ahead_deinit(struct look_ahead *result)
{
	vector_deinit(&result->waits);
	vector_deinit(&result->unmatched_records);
	arena_deinit(&result->arena);
	arena_deinit(&result->map_arena);
}
