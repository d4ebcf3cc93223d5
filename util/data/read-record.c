#include "util/data/read-record.h"

static uint64_t optional_u64(struct cursor *body, uint64_t format, uint64_t bit)
{
	return format & bit ? cursor_u64(body) : 0;
}

static void read_id_and_losses(struct cursor *body, uint64_t format, struct counter_value *counter)
{
	counter->id = optional_u64(body, format, PERF_FORMAT_ID);
	counter->lost = optional_u64(body, format, FORMAT_LOST);
}

static bool has_id(const struct event *event, uint64_t id)
{
	vector_for_each(own, &event->ids) {
		if (*own == id)
			return true;
	}
	return false;
}

bool read_record_parse(const struct record *record, struct read_record *read)
{
	if (!record->event)
		return false;

	const uint64_t format = record->event->attr.read_format;
	struct cursor body = record->body;

	read->pid = cursor_s32(&body);
	read->tid = cursor_s32(&body);

	const uint64_t value_or_count = cursor_u64(&body);

	read->time_enabled = optional_u64(&body, format, PERF_FORMAT_TOTAL_TIME_ENABLED);
	read->time_running = optional_u64(&body, format, PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (!(format & PERF_FORMAT_GROUP)) {
		read->counter.value = value_or_count;
		read_id_and_losses(&body, format, &read->counter);
		return !body.overrun;
	}
	for (uint64_t i = 0; i < value_or_count && !body.overrun; i++) {
		read->counter.value = cursor_u64(&body);
		read_id_and_losses(&body, format, &read->counter);
		if (value_or_count == 1 || has_id(record->event, read->counter.id))
			return !body.overrun;
	}
	return false;
}
