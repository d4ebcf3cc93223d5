#include "util/record/tally.h"

#include "util/record/options.h"
#include "util/record/stack-pages.h"

struct error *tally_init(struct record_tally *tally, const struct requests *requests,
			 const struct requests *converted)
{
	TRY(requests_to_events(requests, &tally->events));
	return requests_to_events(converted, &tally->converted_events);
}

void tally_deinit(struct record_tally *tally)
{
	events_deinit(&tally->events);
	events_deinit(&tally->converted_events);
	runtimes_deinit(&tally->runtimes);
	binaries_deinit(&tally->binaries);
	task_watch_deinit(&tally->tasks);
}

static void count(struct record_tally *tally, const struct record *record)
{
	lost_counts_add(&tally->lost, record);
	if (record->type == PERF_RECORD_SAMPLE) {
		const uint64_t time = record->sample.at.time;

		tally->first_time = tally->samples++ ? MIN(tally->first_time, time) : time;
		tally->last_time = MAX(tally->last_time, time);
		tally->sample_bytes += record->size;
		if (tally->has_trimmed_copies && record->event)
			tally->sample_bytes += record->event->attr.sample_stack_user -
					       record->sample.user_stack_capacity;
	} else if (record->type == PERF_RECORD_LOST) {
		tally->largest_overflow = MAX(tally->largest_overflow, record->lost.count);
	} else if (record->type == PERF_RECORD_THROTTLE) {
		tally->throttles++;
	}
}

void tally_records(struct record_tally *tally, struct strbuf *records, struct strbuf *announcements)
{
	struct record record;

	for (size_t at = 0; at < records->length;) {
		uint8_t *bytes = (uint8_t *)records->bytes + at;

		at += MAX(((const struct perf_event_header *)bytes)->size, RECORD_HEADER_SIZE);
		if (record_decode(&tally->events, bytes, NULL, &record))
			continue;
		count(tally, &record);
		task_watch_see(&tally->tasks, &record);
		if (!tally->skips_runtimes)
			runtimes_see_record(&tally->runtimes, &record);
		if (tally->touches_stacks && record.type == PERF_RECORD_MMAP2)
			stack_pages_touch(&record.mmap);
		if (tally->follows_binaries)
			binaries_see_record(&tally->binaries, &record, bytes, announcements);
	}
}

void tally_converted(struct record_tally *tally, const struct strbuf *records)
{
	struct record record;

	for (size_t at = 0; tally->follows_binaries && at < records->length; at += record.size) {
		if (!record_decode(&tally->converted_events, (const uint8_t *)records->bytes + at,
				   NULL, &record) &&
		    record.type == PERF_RECORD_SAMPLE)
			hit_pages_add(&tally->binaries.hits, &record.sample);
	}
}

size_t tally_sufficient_ring_size(const struct record_tally *tally, size_t ring_size)
{
	const uint64_t sample_size =
		tally->samples ? tally->sample_bytes / tally->samples : RECORD_MAX_SIZE;
	size_t size = ring_size;

	/* The recorder is woken at half full, so only the other half takes a burst. */
	while (size < LARGEST_RING_SIZE &&
	       size / 2 < ring_size / 2 + tally->largest_overflow * sample_size)
		size *= 2;
	return size;
}
