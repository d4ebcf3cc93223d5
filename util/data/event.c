#include "util/data/event.h"

#include "util/base/text.h"

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

void events_deinit(struct events *events)
{
	vector_for_each(event, &events->list)
		vector_deinit(&(*event)->ids);
	vector_deinit(&events->list);
	table_deinit(&events->by_id);
	arena_deinit(&events->arena);
}

/* All events of a recording agree on these places, so the first one's serve. */
static void locate_ids(struct events *events, const struct event *first)
{
	const uint64_t fields = first->attr.sample_type;
	const uint64_t before =
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	const uint64_t after = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	events->id_from_start = events->id_from_end = -1;
	if (fields & PERF_SAMPLE_IDENTIFIER) {
		events->id_from_start = events->id_from_end = 0;
	} else if (fields & PERF_SAMPLE_ID) {
		events->id_from_start = __builtin_popcountll(fields & before);
		events->id_from_end = __builtin_popcountll(fields & after);
	}
	if (!first->trailer_size)
		events->id_from_end = -1;
}

static enum user_data_form user_data_form(const struct event_attr *attr)
{
	if (attr_is_user_data_proposal(attr))
		return USER_DATA_PROPOSAL;
	return attr->flags & ATTR_DEFER_CALLCHAIN ? USER_DATA_DEFERRED : USER_DATA_INLINE;
}

struct error *events_add_ids(struct events *events, struct event *event, struct cursor ids)
{
	while (cursor_left(&ids) >= sizeof(uint64_t)) {
		const uint64_t id = cursor_u64(&ids);

		if (++events->id_count > LIMIT_EVENT_IDS)
			return error_new(ERR_UNSUPPORTED, "more than the limit of %zu event ids",
					 LIMIT_EVENT_IDS);
		vector_push(&event->ids, id);
		if (!events_with_id(events, id))
			table_add(&events->by_id, id, event);
	}
	return NULL;
}

struct error *events_add(struct events *events, struct cursor attr, struct cursor ids)
{
	AUTO_STRBUF struct strbuf name = { 0 };

	if (events->list.count == LIMIT_EVENTS)
		return error_new(ERR_UNSUPPORTED, "more than the limit of %d events", LIMIT_EVENTS);

	struct event *event = ARENA_NEW(&events->arena, struct event);

	events->with_unknown_fields += !attr_read(attr, &event->attr);
	attr_add_name(&event->attr, &name);
	event->name = arena_strdup(&events->arena, strbuf_text(&name));
	event->index = (uint32_t)events->list.count;
	event->format = sample_format_of(event->attr.sample_type);
	event->leader = event;
	event->swap = events->swap;
	event->group_size = 1;
	event->user_data = user_data_form(&event->attr);
	if (event->attr.flags & ATTR_SAMPLE_ID_ALL)
		event->trailer_size = 8 * (uint32_t)__builtin_popcountll(event->attr.sample_type &
									 TRAILER_FIELDS);
	if (!event->index)
		locate_ids(events, event);
	events->has_proposal |= event->user_data == USER_DATA_PROPOSAL;
	events->has_late_user_data |=
		event->user_data != USER_DATA_INLINE || (event->attr.flags & ATTR_DEFER_OUTPUT);
	vector_push(&events->list, event);
	return events_add_ids(events, event, ids);
}

bool event_name_matches(const char *own, const char *name)
{
	const size_t length = strlen(name);

	return text_starts_with(own, name) && (!own[length] || own[length] == ':');
}

const struct event *events_with_name(const struct events *events, const char *name)
{
	vector_for_each(event, &events->list) {
		if (event_name_matches((*event)->name, name))
			return *event;
	}
	return NULL;
}

void event_set_name(struct events *events, struct event *event, const char *name, size_t limit)
{
	if (!limit || !*name)
		return;
	event->name = text_printable(&events->arena, name, limit);
	event->name_is_recorded = true;
	event->is_off_cpu = event->attr.type == PERF_TYPE_SOFTWARE &&
			    event->attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
			    event_name_matches(event->name, OFF_CPU_EVENT_NAME);
	events->has_off_cpu_samples |= event->is_off_cpu;
}

void events_name_by_config(struct events *events, uint64_t config, const char *name, size_t limit)
{
	vector_for_each(event, &events->list) {
		const struct event_attr *attr = &(*event)->attr;

		if (attr->type == PERF_TYPE_TRACEPOINT && attr->config == config &&
		    !(*event)->name_is_recorded)
			event_set_name(events, *event, name, limit);
	}
}
