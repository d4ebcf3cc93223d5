#include "util/spe/operations.h"

#include "util/base/pipeline.h"
#include "util/spe/buffer-reader.h"

#define SLOT_OPERATIONS 2048
#define SLOTS_AHEAD 8
#define WINDOW_SIZE (64 * KIB)
#define ALL_WINDOWS_SIZE (8 * MIB)
#define AFTER_ALL_RECORDS (UINT64_MAX - 1)

/* A buffer, at its next operation. */
struct spe_lane {
	struct spe_reader reader;
	struct spe_operation next;
	uint64_t records;
	const struct tenant *tenant, *tenants_end; /* those yet to come */
	int32_t pid, tid;
	bool knows_thread;
};

struct spe_rival {
	uint64_t order;
	struct spe_lane *lane;
};

struct spe_slot {
	struct spe_operation operations[SLOT_OPERATIONS];
	size_t count;
	uint64_t bytes_read;
	struct error *error;
};

struct spe_pass {
	const struct spe_index *index;
	struct spe_pass_options options;
	struct spe_totals totals;
	struct spe_lane *lanes;
	VECTOR(struct spe_rival) heap; /* of the lanes that have more, the earliest first */
	bool has_begun;
	uint64_t latest, bytes_read;
	size_t slot_count;
	struct spe_slot *slots;
	struct pipeline *pipeline;
};

/* A context packet is the CPU's own word. Without one, the latest word or switch holds. */
static void find_thread(struct spe_lane *lane, const struct spe_record *record, uint64_t time)
{
	const enum spe_field context =
		spe_record_has(record, SPE_CONTEXT_EL2) ? SPE_CONTEXT_EL2 : SPE_CONTEXT_EL1;

	for (; time && lane->tenant != lane->tenants_end && lane->tenant->since <= time;
	     lane->tenant++) {
		lane->pid = lane->tenant->pid;
		lane->tid = lane->tenant->tid;
		lane->knows_thread = true;
	}
	if (spe_record_has(record, context)) {
		const int32_t tid = (int32_t)record->fields[context];

		lane->pid = tid == lane->tid ? lane->pid : -1;
		lane->tid = tid;
		lane->knows_thread = true;
	}
}

/* An operation without a time stays beside the one before it, or else waits for all maps. */
static uint64_t order_without_time(const struct spe_lane *lane)
{
	const uint64_t exit = lane->reader.buffer->exit_offset;

	return exit ? exit - 1 : lane->next.order;
}

static void describe(struct spe_pass *pass, struct spe_lane *lane, const struct spe_record *record)
{
	const struct spe_index *index = pass->index;
	const struct spe_buffer *buffer = lane->reader.buffer;
	const bool is_timed = index->has_times && index->clock.multiplier &&
			      spe_record_has(record, SPE_TIMESTAMP);
	const uint64_t time =
		is_timed ? spe_clock_convert(&index->clock, record->fields[SPE_TIMESTAMP]) : 0;

	if (buffer->cpu >= 0)
		find_thread(lane, record, time);
	lane->next = (struct spe_operation){
		.order = is_timed ? MIN(time, AFTER_ALL_RECORDS) : order_without_time(lane),
		.time = time,
		.ip = spe_record_address(record, SPE_INSTRUCTION),
		.address = spe_record_address(record, SPE_DATA),
		.physical_address = spe_record_address(record, SPE_PHYSICAL),
		.data_src = spe_data_src(record, &buffer->core),
		.target = spe_record_address(record, SPE_TARGET),
		.previous_target = spe_record_address(record, SPE_PREVIOUS_TARGET),
		.pid = lane->pid,
		.tid = lane->tid,
		.cpu = buffer->cpu,
		.latency = (uint16_t)spe_record_get(record, SPE_LATENCY),
		.events = (uint16_t)itrace_events_of(record),
		.event_bits = (uint32_t)spe_record_get(record, SPE_EVENTS),
		.branch_kind = (uint8_t)spe_record_get(record, SPE_OPERATION),
	};
}

/* Leaves the lane's operation without events at its end. */
static struct error *advance(struct spe_pass *pass, struct spe_lane *lane)
{
	struct spe_record record;

	record.class = 0;
	do {
		const uint64_t before = lane->reader.bytes_read;

		TRY(spe_reader_next(&lane->reader, &record));
		pass->bytes_read += lane->reader.bytes_read - before;
		if (!record.present) {
			lane->next.events = 0;
			return NULL;
		}
		describe(pass, lane, &record);
	} while (pass->options.period > 1 && ++lane->records % pass->options.period);
	pass->totals.untimed += pass->index->has_times && !lane->next.time;
	pass->totals.threadless += !lane->knows_thread;
	return NULL;
}

static inline bool goes_first(struct spe_rival a, struct spe_rival b)
{
	return a.order < b.order || (a.order == b.order && a.lane < b.lane);
}

static inline void sink(struct spe_pass *pass, size_t at, struct spe_rival moved)
{
	struct spe_rival *heap = pass->heap.items;

	for (size_t child; (child = 2 * at + 1) < pass->heap.count; at = child) {
		child += child + 1 < pass->heap.count && goes_first(heap[child + 1], heap[child]);
		if (!goes_first(heap[child], moved))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

/*
 * A buffer whose first operations lack a time may have timed ones later. Those must not wait behind
 * them, so the buffer starts at its first timestamp, if that comes soon.
 */
static struct error *find_start(const struct spe_index *index, struct spe_lane *lane)
{
	CLEANUP(spe_reader_deinit) struct spe_reader reader;
	struct damages reported_later = { 0 };
	struct spe_record record = { 0 };

	spe_reader_init(&reader, lane->reader.buffer, 0, &reported_later);
	lane->next.order = AFTER_ALL_RECORDS;
	for (size_t i = 0; i < SLOT_OPERATIONS && index->has_times && index->clock.multiplier;
	     i++) {
		TRY(spe_reader_next(&reader, &record));
		if (spe_record_has(&record, SPE_TIMESTAMP))
			lane->next.order =
				MIN(spe_clock_convert(&index->clock, record.fields[SPE_TIMESTAMP]),
				    AFTER_ALL_RECORDS);
		if (!record.present || spe_record_has(&record, SPE_TIMESTAMP))
			break;
	}
	return NULL;
}

static struct error *begin(struct spe_pass *pass)
{
	pass->has_begun = true;
	for (size_t i = 0; i < pass->index->buffers.count; i++) {
		struct spe_lane *lane = &pass->lanes[i];

		TRY(find_start(pass->index, lane));
		TRY(advance(pass, lane));
		if (lane->next.events)
			vector_push(&pass->heap, (struct spe_rival){ lane->next.order, lane });
	}
	for (size_t at = pass->heap.count / 2; at--;)
		sink(pass, at, pass->heap.items[at]);
	return NULL;
}

static struct error *merge(struct spe_pass *pass, struct spe_slot *slot)
{
	if (!pass->has_begun)
		TRY(begin(pass));
	while (pass->heap.count && slot->count < SLOT_OPERATIONS) {
		struct spe_lane *lane = pass->heap.items->lane;

		pass->totals.late += lane->next.order < pass->latest;
		pass->latest = MAX(pass->latest, lane->next.order);
		slot->operations[slot->count++] = lane->next;
		TRY(advance(pass, lane));
		sink(pass, 0,
		     lane->next.events ? (struct spe_rival){ lane->next.order, lane }
				       : pass->heap.items[--pass->heap.count]);
	}
	return pass->options.strict ? damages_error(&pass->totals.damages) : NULL;
}

static bool fill_slot(void *context, size_t index)
{
	struct spe_pass *pass = context;
	struct spe_slot *slot = &pass->slots[index];

	slot->count = 0;
	slot->error = merge(pass, slot);
	slot->bytes_read = pass->bytes_read;
	return !slot->error && pass->heap.count;
}

static void open_lane(struct spe_pass *pass, struct spe_lane *lane, const struct spe_buffer *buffer)
{
	const struct spe_index *index = pass->index;

	*lane = (struct spe_lane){ .pid = -1, .tid = buffer->tid, .knows_thread = buffer->cpu < 0 };
	spe_reader_init(&lane->reader, buffer,
			MIN(WINDOW_SIZE, ALL_WINDOWS_SIZE / index->buffers.count),
			&pass->totals.damages);
	if (buffer->cpu >= 0 && (size_t)buffer->cpu < index->tenants.of_cpu.count) {
		const struct cpu_tenants *cpu = &index->tenants.of_cpu.items[buffer->cpu];

		lane->tenant = cpu->list.items;
		lane->tenants_end = lane->tenant ? lane->tenant + cpu->list.count : NULL;
	}
}

struct spe_pass *spe_pass_open(const struct spe_index *index,
			       const struct spe_pass_options *options)
{
	struct spe_pass *pass = NEW(struct spe_pass);

	pass->index = index;
	pass->options = *options;
	pass->totals.damages = index->damages;
	pass->lanes = xcalloc(index->buffers.count + 1, sizeof(*pass->lanes));
	for (size_t i = 0; i < index->buffers.count; i++)
		open_lane(pass, &pass->lanes[i], index->buffers.items[i]);
	pass->slot_count = options->jobs > 1 ? SLOTS_AHEAD : 1;
	pass->slots = xcalloc(pass->slot_count, sizeof(*pass->slots));
	pass->pipeline = pipeline_start(options->jobs, pass->slot_count,
					&(struct pipeline_stages){ fill_slot }, pass);
	return pass;
}

void spe_pass_close(struct spe_pass *pass)
{
	pipeline_stop(pass->pipeline);
	for (size_t i = 0; i < pass->slot_count; i++)
		error_free(pass->slots[i].error);
	for (size_t i = 0; i < pass->index->buffers.count; i++)
		spe_reader_deinit(&pass->lanes[i].reader);
	vector_deinit(&pass->heap);
	free(pass->lanes);
	free(pass->slots);
	free(pass);
}

struct error *spe_pass_next(struct spe_pass *pass, struct spe_operations *operations)
{
	size_t index;

	operations->next = operations->end = NULL;
	if (!pipeline_next(pass->pipeline, &index))
		return NULL;

	struct spe_slot *slot = &pass->slots[index];

	*operations = (struct spe_operations){ slot->operations, slot->operations + slot->count,
					       slot->bytes_read };
	return TAKE(slot->error);
}

const struct spe_totals *spe_pass_totals(const struct spe_pass *pass)
{
	return &pass->totals;
}
