#include "util/stat/count-reader.h"

#include "util/base/text.h"
#include "util/data/reader.h"

#include <math.h>

/* The newest perf's PMU for tool counts, whose first is the duration. It gives them no id. */
#define TOOL_PMU_TYPE 0xfffffffeU

struct pending_count {
	size_t counter;
	struct counter_state value; /* it takes effect when its round ends */
	bool is_fresh;		    /* it came in this round */
};

struct count_reading {
	struct counts *counts;
	struct count_settings *settings;
	struct recording *recording;
	struct block_store store;
	struct damages damages;
	struct reader reader;

	struct table by_place; /* of pending counts */
	struct arena arena;
	struct count_round round;
	bool has_round;
	round_visitor *visit;
	void *context;
};

static void count_reading_deinit(struct count_reading *reading)
{
	reader_deinit(&reading->reader);
	block_store_deinit(&reading->store);
	table_deinit(&reading->by_place);
	arena_deinit(&reading->arena);
}

static bool is_tool_without_id(const struct event_attr *attr)
{
	return attr->type == TOOL_PMU_TYPE && attr->config >= TOOL_DURATION &&
	       attr->config <= TOOL_SYSTEM;
}

static void add_event(struct counts *counts, const struct event *stored,
		      const struct features *features)
{
	const char *mark = strstr(stored->name, CGROUP_MARK);
	AUTO_FREE char *name =
		is_tool_without_id(&stored->attr)
			? xstrdup(tool_count_name((enum tool_count)stored->attr.config))
			: xstrndup(stored->name, mark ? (size_t)(mark - stored->name) : SIZE_MAX);
	struct counted_event *event = counts_add_event(counts, name, &stored->attr);

	event->cgroup = mark ? mark + strlen(CGROUP_MARK) : NULL;
	event->unit = stored->unit ?: event->unit;
	event->is_unsupported = true;
	vector_for_each(pmu, &features->hybrid_pmus) {
		if (pmu->name && text_starts_with(name, pmu->name) &&
		    name[strlen(pmu->name)] == '/')
			event->core = pmu->name;
	}
}

static const char *read_scale(struct count_reading *reading, struct cursor *body)
{
	const uint64_t kind = cursor_u64(body);
	const struct event *event = events_with_id(&reading->recording->events, cursor_u64(body));

	if (!event || kind != EVENT_UPDATE_SCALE)
		return NULL;

	const uint64_t bits = cursor_u64(body);
	double *scale = &reading->counts->events.items[event->index].scale;

	memcpy(scale, &bits, sizeof(bits));
	return *scale > 0 && *scale <= (double)UINT64_MAX ? NULL : "an event's scale is absurd";
}

static const char *read_threads(struct counts *counts, struct cursor *body)
{
	const size_t count =
		cursor_count(body, cursor_u64(body), sizeof(uint64_t) + THREAD_MAP_NAME_SIZE);

	if (counts->threads.count)
		return "the threads are listed twice";
	for (size_t i = 0; i < count; i++) {
		const int32_t tid = (int32_t)cursor_u64(body);
		const char *name = cursor_take(body, THREAD_MAP_NAME_SIZE);

		vector_push(&counts->threads,
			    (struct counted_thread){ tid, text_printable(&counts->arena, name,
									 THREAD_MAP_NAME_SIZE) });
	}
	return NULL;
}

static enum aggregation_mode mode_numbered(uint64_t number, bool is_older)
{
	static const enum aggregation_mode older[] = { PER_CPU,	 PER_TARGET, PER_SOCKET, PER_DIE,
						       PER_CORE, PER_THREAD, PER_TARGET, PER_NODE };

	if (is_older)
		return number < ARRAY_SIZE(older) ? older[number] : PER_TARGET;
	if (number == PER_CLUSTER)
		return PER_CPU;
	return number > PER_NODE || number == AGGREGATION_UNSET ? PER_TARGET
								: (enum aggregation_mode)number;
}

static void read_settings(struct count_settings *settings, struct cursor *body)
{
	/* perf asks for the last cache by a level that none has. */
	const uint64_t last_level = 5;
	uint64_t mode = PER_TARGET;
	bool is_older = true;

	for (size_t left = cursor_count(body, cursor_u64(body), 2 * sizeof(uint64_t)); left--;) {
		const uint64_t tag = cursor_u64(body), value = cursor_u64(body);

		if (tag == STAT_CONFIG_AGGREGATION) {
			mode = value;
		} else if (tag == STAT_CONFIG_INTERVAL) {
			settings->interval_ms = value;
		} else if (tag == STAT_CONFIG_SCALE) {
			settings->scale = value;
		} else if (tag == STAT_CONFIG_CACHE_LEVEL) {
			settings->aggregation.cache_level =
				value < last_level ? (uint32_t)value : 0;
			is_older = false;
		}
	}
	settings->aggregation.mode = mode_numbered(mode, is_older);
}

/* NULL if it is new after the first round. */
static struct pending_count *pending_at(struct count_reading *reading, struct counter counter)
{
	const uint64_t key = (uint64_t)counter.event << 48 | (uint64_t)counter.thread << 32 |
			     (uint32_t)counter.cpu;
	struct pending_count *pending = table_get(&reading->by_place, key);

	if (pending || reading->has_round)
		return pending;
	pending = ARENA_NEW(&reading->arena, struct pending_count);
	pending->counter = reading->counts->counters.count;
	table_add(&reading->by_place, key, pending);
	vector_push(&reading->counts->counters, counter);
	reading->counts->events.items[counter.event].is_unsupported = false;
	return pending;
}

static const char *read_count(struct count_reading *reading, struct cursor *body)
{
	const uint64_t id = cursor_u64(body);
	const struct event *event = events_with_id(&reading->recording->events, id);
	const int32_t cpu = cursor_s32(body);
	const uint32_t thread = cursor_u32(body);

	if (!id)
		return NULL;
	if (!event)
		return "a count names an event that the recording does not describe";
	if (thread >= reading->counts->threads.count || cpu < ANY_CPU || cpu >= LIMIT_CPUS)
		return "a count names a thread or CPU that there is not";

	struct pending_count *pending =
		pending_at(reading, (struct counter){ event->index, thread, cpu });

	if (!pending)
		return "a counter is missing from the first round";
	pending->is_fresh = true;
	pending->value.count = cursor_u64(body);
	pending->value.enabled = cursor_u64(body);
	pending->value.running = cursor_u64(body);
	return NULL;
}

/* perf lists the duration once for each figure that needs it. */
static void supply_durations(struct count_reading *reading, uint64_t time)
{
	bool is_supplied = false;

	for (uint32_t i = 0; i < reading->counts->events.count; i++) {
		struct counted_event *event = &reading->counts->events.items[i];

		if (event->tool != TOOL_DURATION || !is_tool_without_id(&event->attr))
			continue;

		struct pending_count *pending =
			is_supplied ? NULL : pending_at(reading, (struct counter){ i, 0, ANY_CPU });

		event->is_optional = is_supplied;
		is_supplied = true;
		if (pending)
			*pending = (struct pending_count){ pending->counter,
							   { time, time, time },
							   true };
	}
}

static struct error *end_round(struct count_reading *reading, uint64_t time, uint64_t offset)
{
	struct pending_count *pending;

	supply_durations(reading, time);
	if (!reading->has_round)
		counts_find_families(reading->counts);
	reading->has_round = true;
	table_for_each(pending, &reading->by_place) {
		struct counter_state *value =
			&reading->counts->counters.items[pending->counter].value;

		if (!pending->is_fresh)
			return error_at(ERR_CORRUPT, offset, "a round lacks one of its counters");
		pending->is_fresh = false;
		if (pending->value.count < value->count)
			notes_add(
				reading->recording->notes, NOTE_INCOMPLETE,
				"a count falls from one round to the next; that interval shows 0");
		*value = pending->value;
	}
	reading->round = (struct count_round){ .time = time, .elapsed = time };
	return reading->settings->interval_ms ? reading->visit(reading->context, &reading->round)
					      : NULL;
}

static struct error *read_record(struct count_reading *reading, const struct record *record)
{
	struct cursor body = record->body;
	const char *fault = NULL;
	uint64_t time = 0;

	if (record->type == RECORD_STAT) {
		fault = read_count(reading, &body);
	} else if (record->type == RECORD_STAT_ROUND) {
		cursor_u64(&body); /* its kind: the last is final, whatever it says */
		time = cursor_u64(&body);
		fault = reading->counts->threads.count ? NULL : "the list of threads is missing";
	} else if (reading->has_round) {
		return NULL;
	} else if (record->type == RECORD_EVENT_UPDATE) {
		fault = read_scale(reading, &body);
	} else if (record->type == RECORD_THREAD_MAP) {
		fault = read_threads(reading->counts, &body);
	} else if (record->type == RECORD_STAT_CONFIG) {
		read_settings(reading->settings, &body);
	} else if (record->type == PERF_RECORD_SAMPLE) {
		return error_new(ERR_UNSUPPORTED,
				 "it holds samples, and no counts; 'perfscope report' shows them");
	}
	if (fault || body.overrun)
		return error_at(ERR_CORRUPT, record->offset, "%s",
				body.overrun ? "a record of counts is too short" : fault);
	TRY(counts_check_size(reading->counts, reading->counts->counters.count));
	return record->type == RECORD_STAT_ROUND ? end_round(reading, time, record->offset) : NULL;
}

static struct error *read_records(struct count_reading *reading)
{
	for (struct record record;;) {
		TRY(reader_next(&reading->reader, &record));
		TRY(damages_error(&reading->damages));
		if (!record.bytes)
			break;
		TRY(read_record(reading, &record));
	}
	if (!reading->has_round)
		return error_new(ERR_UNSUPPORTED,
				 "it holds no counts; 'perfscope stat record' records them");
	if (reading->recording->is_unfinished || reading->reader.is_cut)
		notes_add(reading->recording->notes, NOTE_INCOMPLETE,
			  "%s is unfinished, so the last counts may be missing",
			  reading->recording->name);
	reading->round.is_final = true;
	return reading->visit(reading->context, &reading->round);
}

struct error *recorded_counts_read(struct recorded_counts *recorded, struct recording *recording,
				   round_visitor *visit, void *context)
{
	CLEANUP(count_reading_deinit)
	struct count_reading reading = { &recorded->counts, &recorded->settings, recording,
					 .visit = visit, .context = context };

	block_store_init(&reading.store);
	reader_init(&reading.reader, &recording->events, recording->sources.items, &reading.store,
		    &reading.damages);
	recorded->settings = (struct count_settings){ { PER_TARGET }, .scale = true };
	if (recording->features.hybrid_pmus.count > 1)
		recorded->counts.kinds_of_core = (uint32_t)recording->features.hybrid_pmus.count;
	vector_for_each(event, &recording->events.list)
		add_event(&recorded->counts, *event, &recording->features);
	if (recording->damages.count) {
		AUTO_FREE char *damage = damage_describe(recording->damages.first);

		notes_add(recording->notes, NOTE_INCOMPLETE, "%s: %s", recording->name, damage);
	}

	struct error *error = counts_check_size(&recorded->counts, 0);

	return error_wrap(error ?: read_records(&reading), "%s", recording->name);
}
