#include "util/record/copy-events.h"

#include "util/events/sampling.h"
#include "util/record/stack-pages.h"

/* With less room, too many stacks would be cut or fall into gaps. */
#define FEWEST_COPIES_IN_RING 8
#define SMALLEST_COPY (8 * KIB)

/* A sample's chain, registers and other fields. */
#define ROOM_BESIDE_COPY (2 * KIB)

void copy_events_deinit(struct copy_events *copies)
{
	open_events_deinit(&copies->open);
	events_deinit(&copies->events);
	requests_deinit(&copies->requests);
	vector_for_each(gaps, &copies->gaps)
		vector_deinit(&gaps->list);
	vector_deinit(&copies->gaps);
	*copies = (struct copy_events){ 0 };
}

static struct requests requests_for_copies(const struct requests *spares, uint32_t size)
{
	struct requests requests = requests_copy(spares);

	requests_stop_tracking(&requests);
	vector_for_each(request, &requests.list) {
		/* Data maps show where stacks grow, and must not crowd the spares' rings. */
		request->attr.flags |= ATTR_MMAP2 | ATTR_MMAP_DATA;
		request_unwind(request, size);
	}
	return requests;
}

static struct error *open_with_size(struct copy_events *copies, const struct requests *spares,
				    struct target *target, size_t least_ring_size, uint32_t size)
{
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();

	copies->requests = requests_for_copies(spares, size);
	TRY(open_events_init(&copies->open, &copies->requests, target, notes));
	copies->open.least_ring_size = least_ring_size;
	TRY(open_events_map(&copies->open, &copies->requests, 0, notes));
	vector_for_each(ring, &copies->open.rings) {
		ring->largest_record = size + ROOM_BESIDE_COPY;
		vector_add(&copies->gaps);
	}
	return requests_to_events(&copies->requests, &copies->events);
}

struct error *copy_events_open(struct copy_events *copies, const struct requests *spares,
			       struct target *target, size_t least_ring_size)
{
	for (size_t size = UNWOUND_STACK_SIZE; size >= SMALLEST_COPY;) {
		struct error *error =
			open_with_size(copies, spares, target, least_ring_size, (uint32_t)size);
		const size_t affordable = copies->open.ring_size / FEWEST_COPIES_IN_RING;

		if (!error && size <= affordable)
			return NULL;
		copy_events_deinit(copies);
		TRY(error);
		size = affordable;
	}
	return error_new(ERR_UNSUPPORTED,
			 "the locked-memory limit (ulimit -l) leaves no room for stack copies");
}

struct copy_reader {
	struct ring_gaps *gaps;
	record_visitor *visit;
	void *context;
	bool saw_loss;
};

static void see_record(void *context, const struct record *record)
{
	struct copy_reader *reader = context;
	struct ring_gaps *gaps = reader->gaps;

	if (record->type == PERF_RECORD_LOST)
		gaps->is_open = reader->saw_loss = true;
	if (record->type == PERF_RECORD_SAMPLE) {
		if (gaps->is_open)
			vector_push(&gaps->list,
				    (struct sample_gap){ gaps->latest, record->at.time });
		gaps->is_open = false;
		gaps->latest = record->at.time;
	}
	if (record->type == PERF_RECORD_SAMPLE ||
	    (record->type == PERF_RECORD_MMAP2 && map_is_main_stack(&record->mmap)))
		reader->visit(reader->context, record);
}

void copy_events_drain(struct copy_events *copies, size_t index, record_visitor *visit,
		       void *context)
{
	struct ring *ring = &copies->open.rings.items[index];
	struct copy_reader reader = { &copies->gaps.items[index], visit, context };

	ring_begin_pass(ring);
	open_events_visit(&copies->open, ring, &copies->events, see_record, &reader);
	reader.gaps->is_full = ring->may_have_overflowed;
	if (!reader.gaps->is_full)
		return;
	/* It may have filled after the pass began. Its LOST record comes only with the next. */
	reader.saw_loss = false;
	ring_begin_pass(ring);
	open_events_visit(&copies->open, ring, &copies->events, see_record, &reader);
	reader.gaps->is_full = !reader.saw_loss;
}

bool copy_events_lack(struct copy_events *copies, size_t ring, uint64_t time)
{
	struct ring_gaps *gaps = &copies->gaps.items[ring];

	if (gaps->list.count && time >= vector_last(&gaps->list)->before)
		gaps->list.count = 0;

	const struct sample_gap *gap = vector_floor(&gaps->list, after, time);

	return (gap && time < gap->before) ||
	       ((gaps->is_open || gaps->is_full) && time >= gaps->latest);
}
