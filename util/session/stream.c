#include "util/session/stream.h"

#include "util/base/pipeline.h"
#include "util/data/reader.h"
#include "util/session/ordered.h"

#define RELEASED_AT_ONCE 32
#define SKIMMED_AT_ONCE 128
#define BATCH_BYTES (512 * KIB)
#define BYTES_WORTH_A_WORKER (64 * KIB)
#define SHARE_WORTH_A_WORKER 32 /* or one such part of a small recording */
#define MOST_SLOTS 20		/* for 12 threads, which is more than one reader keeps busy */

static const struct {
	size_t batches_ahead, most_mapped;
} allowances[] = {
	[PACE_SLOW] = { 4, 6 * MIB },
	[PACE_USUAL] = { 10, 24 * MIB },
	[PACE_QUICK] = { 32, 112 * MIB },
};

struct batch_slot {
	struct batch_record records[BATCH_RECORDS];
	size_t count, bytes;
	uint64_t number;
	bool changes_machine, is_cut;
	size_t bytes_since_change;
	struct reduction reduction;
	struct strbuf digest;
	bool is_admitted;
	VECTOR(struct block *) pinned;
	uint64_t bytes_read;
	enum stream_state state; /* after this batch */
	struct error *error;
};

/* A record without a time waits for the release of the round before it. */
struct held_record {
	struct block *block; /* NULL for none */
	struct block_entry entry;
};

struct stream {
	struct recording *recording;
	struct stream_options options;
	struct block_store store;
	struct reader reader;
	struct held_record held;
	struct skimmed_sample skimmed[SKIMMED_AT_ONCE];
	size_t skimmed_count, next_skimmed;
	bool source_ended;
	size_t next_source;
	uint64_t bytes_of_earlier_sources;

	bool by_time;
	struct ordered_queue queue;
	/* A record can be older than those of the previous round, but not of the one before it. */
	uint64_t latest, latest_at_last_round;
	uint64_t release_up_to, released;
	bool releasing, all_read;

	struct stream_totals totals;
	uint64_t batches;
	size_t long_stretch; /* in bytes */
	size_t slot_count;
	struct batch_slot *slots;
	struct pipeline *pipeline;
	uint64_t size; /* of all sources, for progress; 0 if it is not known */
};

static bool is_full(const struct batch_slot *slot)
{
	return slot->count == BATCH_RECORDS || slot->bytes >= BATCH_BYTES || slot->is_cut;
}

/*
 * Only a batch that leaves the machine as it is can be digested, so long stretches of samples get
 * batches of their own. Returns how many of the entries belong in this one.
 */
static inline size_t cut_for_digesting(const struct stream *stream, struct batch_slot *slot,
				       const struct block_entry *entries, size_t count)
{
	if (!stream->options.digester.digest)
		return count;
	for (size_t i = 0; i < count; i++) {
		if (LIKELY(!slot->changes_machine && !entries[i].changes_machine)) {
			slot->bytes_since_change += entries[i].size;
			continue;
		}
		if (slot->bytes_since_change >= stream->long_stretch) {
			slot->is_cut = true;
			return i;
		}
		slot->changes_machine = true;
		slot->bytes_since_change =
			entries[i].changes_machine ? 0 : slot->bytes_since_change + entries[i].size;
	}
	return count;
}

static inline void add_to_slot(struct batch_slot *slot, struct block *block,
			       const struct block_entry *entries, size_t count)
{
	struct batch_record *record = &slot->records[slot->count];
	size_t bytes = 0;

	if (UNLIKELY(block->last_batch != slot->number)) {
		block->last_batch = slot->number;
		block_pin(block);
		vector_push(&slot->pinned, block);
	}
	for (const struct block_entry *entry = entries; entry < entries + count; entry++) {
		*record++ = (struct batch_record){ block->bytes + entry->position,
						   block_file_offset(block, entry->position) };
		bytes += entry->size;
	}
	slot->count += count;
	slot->bytes += bytes;
}

static struct error *release_records(struct stream *stream, struct batch_slot *slot)
{
	for (const struct sorted_run *run;
	     (run = ordered_peek(&stream->queue, stream->release_up_to));) {
		if (is_full(slot))
			return NULL;
		if (UNLIKELY(run->block->is_aside))
			TRY(block_restore(run->block));

		const struct block_entry *entries = &run->block->entries.items[run->next];
		const size_t due =
			ordered_count_next(&stream->queue, stream->release_up_to,
					   MIN(BATCH_RECORDS - slot->count, RELEASED_AT_ONCE));
		const size_t count = cut_for_digesting(stream, slot, entries, due);

		if (!count)
			return NULL;
		for (size_t i = 0; i < count && entries[i].time < stream->released; i++)
			stream->totals.late_records++;
		stream->released = MAX(stream->released, entries[count - 1].time);
		add_to_slot(slot, run->block, entries, count);
		ordered_pop(&stream->queue, count);
	}
	stream->releasing = false;
	return NULL;
}

static void start_releasing(struct stream *stream, uint64_t up_to)
{
	ordered_close_run(&stream->queue);
	stream->release_up_to = up_to;
	stream->releasing = true;
}

static void open_next_source(struct stream *stream)
{
	struct recording *recording = stream->recording;

	stream->totals.aux_bytes += stream->reader.aux_bytes;
	stream->bytes_of_earlier_sources += stream->reader.next_offset;
	reader_deinit(&stream->reader);
	if (stream->next_source < recording->sources.count) {
		stream->source_ended = false;
		reader_init(&stream->reader, &recording->events,
			    &recording->sources.items[stream->next_source++], &stream->store,
			    &stream->totals.damages);
	} else {
		stream->all_read = true;
		start_releasing(stream, UINT64_MAX);
	}
}

/* Queues a record, unless it takes effect at once. Then it is held. */
static inline void queue_record(struct stream *stream, const struct event *sampled,
				struct block *block, struct block_entry entry)
{
	if (sampled && stream->options.ignored && stream->options.ignored[sampled->index]) {
		stream->totals.ignored_samples++;
	} else if (UNLIKELY(!stream->by_time || !entry.time || entry.time == UINT64_MAX)) {
		stream->held = (struct held_record){ block, entry };
	} else {
		ordered_add(&stream->queue, block, entry);
		stream->latest = MAX(stream->latest, entry.time);
	}
}

static struct error *read_record(struct stream *stream)
{
	struct reader *reader = &stream->reader;
	struct record record;

	TRY(reader_next(reader, &record));
	stream->source_ended = !record.bytes;
	if (record.bytes)
		queue_record(stream, record.type == PERF_RECORD_SAMPLE ? record.event : NULL,
			     reader->block,
			     (struct block_entry){ record.at.time,
						   (uint32_t)(record.bytes - reader->block->bytes),
						   (uint16_t)record.size,
						   record_may_change_machine(record.type) });
	return NULL;
}

static void queue_skimmed(struct stream *stream)
{
	const struct skimmed_sample *next = stream->skimmed + stream->next_skimmed;

	for (; next < stream->skimmed + stream->skimmed_count && !stream->held.block; next++)
		queue_record(stream, next->event, stream->reader.block, next->entry);
	stream->next_skimmed = (size_t)(next - stream->skimmed);
}

/* Reads until a record is held or the source ends, and about a batch at most. */
static struct error *read_records(struct stream *stream)
{
	for (size_t count = 0;
	     !stream->held.block && !stream->source_ended && count < BATCH_RECORDS;
	     count += MAX(stream->skimmed_count, 1)) {
		if (stream->next_skimmed == stream->skimmed_count) {
			stream->next_skimmed = 0;
			stream->skimmed_count =
				reader_skim(&stream->reader, stream->skimmed, SKIMMED_AT_ONCE);
		}
		if (stream->skimmed_count)
			queue_skimmed(stream);
		else
			TRY(read_record(stream));
	}
	return NULL;
}

static void pass_on_held(struct stream *stream, struct batch_slot *slot)
{
	if (!cut_for_digesting(stream, slot, &stream->held.entry, 1))
		return;

	struct block *block = TAKE(stream->held.block);
	const uint8_t *bytes = block->bytes + stream->held.entry.position;
	const struct recording *recording = stream->recording;

	add_to_slot(slot, block, &stream->held.entry, 1);
	/* The parts of a directory are read one after another, so rounds mean nothing there. */
	if (record_header_read(bytes, recording->events.swap).type == RECORD_FINISHED_ROUND &&
	    recording->sources.count == 1) {
		start_releasing(stream, stream->latest_at_last_round);
		stream->latest_at_last_round = stream->latest;
	}
}

static struct error *advance(struct stream *stream, struct batch_slot *slot)
{
	if (stream->releasing)
		TRY(release_records(stream, slot));
	else if (stream->held.block)
		pass_on_held(stream, slot);
	else if (stream->source_ended)
		open_next_source(stream);
	/* Also while releasing, or the consumer would be idle for the next round. */
	TRY(read_records(stream));
	return stream->options.strict ? damages_error(&stream->totals.damages) : NULL;
}

static bool is_finished(const struct stream *stream)
{
	return stream->all_read && !stream->releasing;
}

/* A live source has nothing more for now, and all that was due has been released. */
static bool is_starved(const struct stream *stream)
{
	return stream->source_ended && !stream->releasing && !stream->held.block &&
	       stream->recording->sources.items->is_live;
}

static bool fill_slot(void *context, size_t index)
{
	struct stream *stream = context;
	struct batch_slot *slot = &stream->slots[index];

	vector_for_each(block, &slot->pinned)
		block_unpin(*block);
	slot->pinned.count = slot->count = slot->bytes = slot->bytes_since_change = 0;
	slot->changes_machine = slot->is_cut = slot->is_admitted = false;
	slot->number = ++stream->batches;
	/* A live source may have grown since its end was met. */
	if (!stream->all_read && stream->reader.next_offset < stream->reader.source->end &&
	    stream->reader.source->fd < 0)
		stream->source_ended = stream->reader.at_end = false;
	while (!slot->error && !is_full(slot) && !is_finished(stream) && !is_starved(stream)) {
		const size_t count = slot->count;

		slot->error = advance(stream, slot);
		/* A round can take long to read, and the consumer may have nothing else to do. */
		if (count && slot->count == count && !stream->held.block && !stream->releasing)
			break;
	}
	slot->state = is_finished(stream)  ? STREAM_ENDED
		      : is_starved(stream) ? STREAM_WAITING
					   : STREAM_READY;
	slot->bytes_read = stream->bytes_of_earlier_sources + stream->reader.next_offset;
	return !slot->error && !is_finished(stream);
}

static struct batch batch_in(struct batch_slot *slot)
{
	return (struct batch){ slot->records,	 slot->count,
			       slot->number,	 slot->bytes / MAX(slot->count, 1),
			       &slot->reduction, slot->is_admitted ? &slot->digest : NULL };
}

static void reduce_slot(void *context, size_t index)
{
	const struct stream *stream = context;
	struct batch_slot *slot = &stream->slots[index];
	const struct batch batch = batch_in(slot);

	slot->changes_machine =
		slot->changes_machine ||
		!reduction_fill(&slot->reduction, &batch, &stream->recording->events,
				stream->options.digester.likeness);
}

static bool admit_slot(void *context, size_t index)
{
	const struct stream *stream = context;
	const struct digester *digester = &stream->options.digester;
	struct batch_slot *slot = &stream->slots[index];

	slot->is_admitted = !slot->changes_machine && !slot->error &&
			    digester->admits(digester->context, &slot->reduction);
	return slot->is_admitted;
}

static void digest_slot(void *context, size_t index, unsigned worker)
{
	const struct stream *stream = context;
	const struct digester *digester = &stream->options.digester;
	const struct batch batch = batch_in(&stream->slots[index]);

	batch.digest->length = 0;
	digester->digest(digester->context, &batch, worker);
}

void stream_close(struct stream *stream)
{
	pipeline_stop(stream->pipeline);
	for (size_t i = 0; i < stream->slot_count; i++) {
		vector_deinit(&stream->slots[i].pinned);
		reduction_deinit(&stream->slots[i].reduction);
		strbuf_deinit(&stream->slots[i].digest);
		error_free(stream->slots[i].error);
	}
	reader_deinit(&stream->reader);
	ordered_deinit(&stream->queue);
	block_store_deinit(&stream->store);
	free(stream->slots);
	free(stream);
}

struct stream *stream_open(struct recording *recording, const struct stream_options *options)
{
	struct stream *stream = NEW(struct stream);
	const struct event *first = recording->events.list.items[0];
	const enum pace pace = memory_is_limited() ? PACE_SLOW : options->pace;
	/* A live source is fed between the batches, so no other thread may be reading it. */
	const unsigned jobs = recording->sources.items->is_live ? 1 : options->jobs;
	struct pipeline_stages stages = { fill_slot };

	stream->recording = recording;
	stream->options = *options;
	stream->slot_count = jobs > 1 ? allowances[pace].batches_ahead : 1;
	if (options->digester.digest) {
		stages =
			(struct pipeline_stages){ fill_slot, reduce_slot, admit_slot, digest_slot };
		if (jobs > 1 && pace != PACE_SLOW)
			stream->slot_count = MAX(stream->slot_count, MIN(2 * jobs, MOST_SLOTS));
	}
	stream->slots = xcalloc(stream->slot_count, sizeof(*stream->slots));
	stream->by_time = !options->keeps_file_order && event_samples(first, PERF_SAMPLE_TIME) &&
			  first->trailer_size;
	stream->size = recording_size(recording);
	stream->long_stretch = stream->size ? MIN(howmany(stream->size, SHARE_WORTH_A_WORKER),
						  BYTES_WORTH_A_WORKER)
					    : BYTES_WORTH_A_WORKER;
	vector_for_each(source, &recording->sources)
		source->keeping = false;
	block_store_init(&stream->store);
	stream->store.most_mapped = allowances[pace].most_mapped;
	/* Copies of stacks make rounds long, and most of their pages are never looked at. */
	if (recording_samples(recording, PERF_SAMPLE_STACK_USER) && !memory_is_limited())
		stream->store.most_mapped = allowances[PACE_QUICK].most_mapped;
	/* A recorder's stack copies must not reach the disk. */
	stream->store.stays_in_memory = recording->sources.items->is_live;
	open_next_source(stream);
	stream->pipeline = pipeline_start(jobs, stream->slot_count, &stages, stream);
	return stream;
}

struct error *stream_step(struct stream *stream, batch_visitor *visit, void *context,
			  enum stream_state *state)
{
	size_t index;

	*state = STREAM_ENDED;
	if (!pipeline_next(stream->pipeline, &index))
		return NULL;

	struct batch_slot *slot = &stream->slots[index];
	const struct batch batch = batch_in(slot);

	TRY(error_wrap(TAKE(slot->error), "%s", stream->recording->name));
	TRY(visit(context, &batch));
	*state = slot->state;
	return progress_update(stream->options.progress, stream->options.title, slot->bytes_read,
			       stream->size);
}

const struct stream_totals *stream_totals(const struct stream *stream)
{
	return &stream->totals;
}

struct error *stream_visit_all(struct recording *recording, const struct stream_options *options,
			       batch_visitor *visit, void *context)
{
	TRY(error_wrap(recording_make_rereadable(recording), "%s", recording->name));

	CLEANUP(stream_close_cleanup) struct stream *stream = stream_open(recording, options);

	for (enum stream_state state = STREAM_READY; state == STREAM_READY;)
		TRY(stream_step(stream, visit, context, &state));
	return NULL;
}
