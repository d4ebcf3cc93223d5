#include "util/stat/count-writer.h"

#include "util/data/pack.h"
#include "util/record/topology.h"

static uint64_t id_of(size_t event)
{
	return event + 1;
}

static void pack_u16(struct strbuf *out, uint16_t value)
{
	strbuf_add(out, &value, sizeof(value));
}

static void pack_cpu_list(struct strbuf *out, const uint16_t *cpus, size_t count)
{
	pack_u16(out, CPU_MAP_LIST);
	pack_u16(out, (uint16_t)count);
	strbuf_add(out, cpus, count * sizeof(*cpus));
}

static struct error *end_map(struct strbuf *out, size_t place)
{
	strbuf_repeat(out, '\0', (ptrdiff_t)((place - out->length) % sizeof(uint64_t)));
	if (!pack_record_end(out, place))
		return error_new(ERR_UNSUPPORTED,
				 "a recording of counts cannot list this many threads or CPUs");
	return NULL;
}

static size_t pack_update(struct strbuf *out, enum event_update_kind kind, size_t event)
{
	const size_t place = pack_record(out, RECORD_EVENT_UPDATE, 0);

	pack_u64(out, kind);
	pack_u64(out, id_of(event));
	return place;
}

/* The CPUs of an event's counters, which follow each other in their order. */
static void pack_event_cpus(struct strbuf *out, const struct counts *counts, size_t event)
{
	AUTO_VECTOR VECTOR(uint16_t) cpus = { 0 };

	vector_for_each(counter, &counts->counters) {
		if (counter->event == event && !counter->thread)
			vector_push(&cpus, (uint16_t)counter->cpu);
	}
	pack_cpu_list(out, cpus.items, cpus.count);
}

/* A group counts where one of its members must. */
static bool has_own_cpus(const struct counter_set *set, size_t event)
{
	const struct request *request = &set->requests.list.items[event];

	/* The newest perf refuses a list that says "any". */
	vector_for_each(counter, &set->counts.counters) {
		if (counter->event == event && counter->cpu == ANY_CPU)
			return false;
	}
	return request->cpu_list || request->is_member || request->group_name;
}

static struct error *pack_updates(struct strbuf *out, const struct counter_set *set, size_t place)
{
	const struct counted_event *event = &set->counts.events.items[place];

	if (*event->unit) {
		const size_t record = pack_update(out, EVENT_UPDATE_UNIT, place);

		pack_text(out, event->unit);
		pack_record_end(out, record);
	}
	if (event->scale != 1) {
		const size_t record = pack_update(out, EVENT_UPDATE_SCALE, place);

		strbuf_add(out, &event->scale, sizeof(event->scale));
		pack_record_end(out, record);
	}
	if (!has_own_cpus(set, place))
		return NULL;

	const size_t record = pack_update(out, EVENT_UPDATE_CPUS, place);

	pack_event_cpus(out, &set->counts, place);
	return end_map(out, record);
}

static struct error *pack_threads(struct strbuf *out, const struct counts *counts)
{
	const size_t place = pack_record(out, RECORD_THREAD_MAP, 0);

	pack_u64(out, counts->threads.count);
	vector_for_each(thread, &counts->threads) {
		const size_t length = strnlen(thread->name, THREAD_MAP_NAME_SIZE - 1);

		pack_u64(out, (uint64_t)(int64_t)thread->tid);
		strbuf_add(out, thread->name, length);
		strbuf_repeat(out, '\0', (ptrdiff_t)(THREAD_MAP_NAME_SIZE - length));
	}
	return end_map(out, place);
}

static struct error *pack_cpus(struct strbuf *out, const struct target *target)
{
	AUTO_VECTOR VECTOR(uint16_t) cpus = { 0 };
	const size_t place = pack_record(out, RECORD_CPU_MAP, 0);

	vector_for_each(range, &target->online_cpus.list) {
		for (uint64_t cpu = range->first; cpu <= range->last; cpu++) {
			if (target->kind == TARGET_CPUS && ranges_allow(&target->chosen_cpus, cpu))
				vector_push(&cpus, (uint16_t)cpu);
		}
	}
	if (!cpus.count)
		vector_push(&cpus, (uint16_t)ANY_CPU);
	pack_cpu_list(out, cpus.items, cpus.count);
	return end_map(out, place);
}

static void pack_settings(struct strbuf *out, const struct count_settings *settings)
{
	const struct aggregation *aggregation = &settings->aggregation;
	const uint64_t values[] = {
		/* No feature tells of clusters. */
		[STAT_CONFIG_AGGREGATION] =
			aggregation->mode == PER_CLUSTER ? PER_CPU : aggregation->mode,
		[STAT_CONFIG_INTERVAL] = settings->interval_ms,
		[STAT_CONFIG_SCALE] = settings->scale,
		[STAT_CONFIG_CACHE_LEVEL] = aggregation->cache_level,
	};
	/* Older readers warn of the last, so it is there only where the mode needs it. */
	const size_t count = ARRAY_SIZE(values) - (values[STAT_CONFIG_AGGREGATION] <= PER_DIE);
	const size_t place = pack_record(out, RECORD_STAT_CONFIG, 0);

	pack_u64(out, count);
	for (size_t tag = 0; tag < count; tag++) {
		pack_u64(out, tag);
		pack_u64(out, values[tag]);
	}
	pack_record_end(out, place);
}

/* Every event gets one id, also one that could not be opened. */
static struct requests requests_to_store(const struct counter_set *set)
{
	struct requests stored = requests_copy(&set->requests);

	for (size_t i = 0; i < stored.list.count; i++) {
		struct request *request = &stored.list.items[i];
		const char *cgroup = set->counts.events.items[i].cgroup;
		AUTO_FREE char *name =
			xasprintf("%s%s%s", request->name, cgroup ? CGROUP_MARK : "", cgroup ?: "");

		request->name = arena_strdup(&stored.arena, name);
		request->attr.sample_type = PERF_SAMPLE_IDENTIFIER;
		request->ids.count = 0;
		vector_push(&request->ids, id_of(i));
	}
	return stored;
}

struct error *count_writer_begin(struct count_writer *writer, const struct counter_set *set,
				 const struct count_settings *settings, const char *version)
{
	CLEANUP(requests_deinit) struct requests stored = requests_to_store(set);
	AUTO_STRBUF struct strbuf records = { 0 };

	if (!stored.list.count)
		return error_new(ERR_USAGE, "--null leaves nothing to record");
	writer->counts = &set->counts;
	writer->has_intervals = settings->interval_ms;
	describe_host(&writer->description, version);
	describe_topology(&writer->description, &set->target.online_cpus);
	TRY(describe_events(&writer->description, &stored));
	description_begin(&writer->description, FEATURE_STAT);
	for (size_t i = 0; i < stored.list.count; i++)
		TRY(pack_updates(&records, set, i));
	TRY(pack_threads(&records, &set->counts));
	TRY(pack_cpus(&records, &set->target));
	pack_settings(&records, settings);
	TRY(writer_begin(&writer->writer, &writer->destination, &stored, &writer->description, 0));
	return writer_add_plain(&writer->writer, &records);
}

struct error *count_writer_add(struct count_writer *writer, const struct count_round *round)
{
	AUTO_STRBUF struct strbuf records = { 0 };

	/* perf would show it as one more interval. */
	if (round->is_final && writer->has_intervals)
		return NULL;
	vector_for_each(counter, &writer->counts->counters) {
		if (writer->counts->events.items[counter->event].is_unsupported)
			continue;

		const size_t place = pack_record(&records, RECORD_STAT, 0);

		pack_u64(&records, id_of(counter->event));
		pack_u32(&records, (uint32_t)counter->cpu);
		pack_u32(&records, counter->thread);
		strbuf_add(&records, &counter->value, sizeof(counter->value));
		pack_record_end(&records, place);
	}

	const size_t place = pack_record(&records, RECORD_STAT_ROUND, 0);

	pack_u64(&records, round->is_final ? STAT_ROUND_FINAL : STAT_ROUND_INTERVAL);
	pack_u64(&records, round->is_final ? round->elapsed : round->time);
	pack_record_end(&records, place);
	TRY(writer_add_plain(&writer->writer, &records));
	if (!writer->has_begun)
		destination_commit(&writer->destination);
	writer->has_begun = true;
	return NULL;
}

struct error *count_writer_finish(struct count_writer *writer, struct notes *notes)
{
	if (!writer->has_begun)
		return NULL;
	TRY(writer_finish(&writer->writer, &writer->description));
	return destination_finish(&writer->destination, notes);
}

void count_writer_deinit(struct count_writer *writer)
{
	writer_deinit(&writer->writer);
	description_deinit(&writer->description);
	destination_deinit(&writer->destination);
}
