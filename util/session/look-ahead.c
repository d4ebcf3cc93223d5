#include "util/session/look-ahead.h"

#include "util/session/waits.h"

struct first_pass {
	struct look_ahead *result;
	const struct events *events;
	struct machine machine;
	struct waits waits;
	struct swap_space space;
};

static uint64_t maps_version(struct first_pass *pass, const struct sample *sample)
{
	return machine_thread_of_sample(&pass->machine, sample)->process->maps.version;
}

static void see_sample(struct first_pass *pass, const struct sample *sample, uint64_t batch)
{
	struct latest_record *latest = waits_latest(&pass->waits, sample->at.tid);
	bool is_new;

	if (latest_record_has_id(latest, sample->user_data_id)) {
		latest->is_used = true;
		return;
	}

	struct wait *wait = waits_enter(&pass->waits, sample, &is_new);

	if (is_new) {
		wait->batch = batch;
		wait->maps_version = maps_version(pass, sample);
	}
}

static void forget_latest(struct first_pass *pass, const struct latest_record *latest)
{
	if (latest->bytes.length && !latest->is_used)
		vector_push(&pass->result->unmatched_records, latest->number);
}

static const struct map *const *maps_of_chain(struct first_pass *pass, const struct sample *part)
{
	const struct thread *thread = machine_thread_of_sample(&pass->machine, part);
	const struct map **maps =
		ARENA_ARRAY(&pass->result->arena, const struct map *, part->callchain_length);

	for (size_t i = 0; i < part->callchain_length; i++)
		maps[i] = machine_find_map(&pass->machine, thread, MODE_USER, part->callchain[i]);
	return maps;
}

static void see_record(struct first_pass *pass, const struct record *record, uint64_t batch)
{
	const struct sample *part = &record->sample;
	const struct latest_record *latest = waits_latest(&pass->waits, part->at.tid);

	if (latest_record_has_id(latest, part->user_data_id))
		return;
	forget_latest(pass, latest);

	AUTO_FREE struct wait *wait = waits_end(&pass->waits, record);

	if (!wait)
		return;

	const bool remapped = wait->maps_version != maps_version(pass, part);

	if (remapped || wait->batch != batch)
		vector_push(&pass->result->waits,
			    (struct wait_outcome){
				    wait->number,
				    arena_copy(&pass->result->arena, record->bytes, record->size),
				    remapped ? maps_of_chain(pass, part) : NULL });
}

static struct error *see_batch(void *context, const struct batch *batch)
{
	struct first_pass *pass = context;
	struct record record = { 0 };

	for (size_t i = 0; i < batch->count; i++) {
		batch_decode(batch, i, pass->events, &pass->space, &record);
		machine_apply(&pass->machine, &record);
		if (record_is_user_data(&record)) {
			see_record(pass, &record, batch->number);
		} else if (record.type == PERF_RECORD_FORK) {
			forget_latest(pass, waits_latest(&pass->waits, record.task.tid));
			waits_reuse_tid(&pass->waits, record.task.tid);
		} else if (record.type == PERF_RECORD_SAMPLE && record.event &&
			   record.sample.user_part == USER_PART_AWAITED) {
			see_sample(pass, &record.sample, batch->number);
		}
	}
	return NULL;
}

static void finish(struct first_pass *pass)
{
	struct look_ahead *result = pass->result;
	const struct latest_record *latest;
	const struct wait *wait;

	table_for_each(wait, &pass->waits.open)
		vector_push(&result->waits, (struct wait_outcome){ wait->number });
	table_for_each(latest, &pass->waits.latest_of_tid)
		forget_latest(pass, latest);
	/* Both lists' items start with their number. */
	vector_sort(&result->waits, compare_u64);
	vector_sort(&result->unmatched_records, compare_u64);
	result->map_arena = pass->machine.store.arena;
	pass->machine.store.arena = (struct arena){ 0 };
}

struct error *look_ahead_read(struct look_ahead *result, struct recording *recording,
			      struct dsos *dsos, const struct stream_options *options)
{
	AUTO_FREE struct first_pass *pass = NEW(struct first_pass);

	pass->result = result;
	pass->events = &recording->events;
	machine_init(&pass->machine, dsos, recording);

	struct error *error = stream_visit_all(recording, options, see_batch, pass);

	finish(pass);
	waits_deinit(&pass->waits);
	machine_deinit(&pass->machine);
	return error;
}

void look_ahead_deinit(struct look_ahead *result)
{
	vector_deinit(&result->waits);
	vector_deinit(&result->unmatched_records);
	arena_deinit(&result->arena);
	arena_deinit(&result->map_arena);
}
