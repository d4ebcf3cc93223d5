#include "util/stat/places.h"

#include "util/base/table.h"
#include "util/base/text.h"
#include "util/data/event.h"
#include "util/events/system.h"
#include "util/record/topology.h"

struct count_place {
	const char *label;
	uint32_t rank;
};

struct place_search {
	const struct counts *counts;
	struct aggregation aggregation;
	const struct features *machine;
	bool is_this_machine;
	VECTOR(int32_t) cache_of_cpu; /* the first CPU that shares it, plus 1; 0 if not known */
	struct table by_key, by_label;
	VECTOR(struct count_place *) found;
};

const char *aggregation_name(enum aggregation_mode mode)
{
	static const char *const names[] = {
		[PER_CPU] = "cpu",   [PER_SOCKET] = "socket",	[PER_DIE] = "die",
		[PER_NODE] = "node", [PER_CLUSTER] = "cluster", [PER_CACHE] = "cache",
		[PER_CORE] = "core", [PER_THREAD] = "thread",
	};

	return names[mode];
}

static void place_search_deinit(struct place_search *search)
{
	vector_deinit(&search->cache_of_cpu);
	vector_deinit(&search->found);
	table_deinit(&search->by_key);
	table_deinit(&search->by_label);
}

/* As a recording of it would tell, so that there is one way to read a topology. */
static struct error *read_this_machine(struct features *features, const struct ranges *online)
{
	static const enum feature wanted[] = { FEATURE_NRCPUS, FEATURE_CPU_TOPOLOGY,
					       FEATURE_NUMA_TOPOLOGY, FEATURE_CACHE };
	CLEANUP(description_deinit) struct description description = { 0 };
	CLEANUP(events_deinit) struct events events = { 0 };

	describe_topology(&description, online);
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		const struct strbuf *section = &description.sections[wanted[i]];

		if (section->length)
			TRY(features_read(features, &events, wanted[i],
					  cursor_over(section->bytes, section->length, false)));
	}
	return NULL;
}

static struct error *find_caches(struct place_search *search)
{
	uint32_t *level = &search->aggregation.cache_level;
	const bool wants_last = !*level;
	uint64_t sharers = 0;

	vector_for_each(cache, &search->machine->caches)
		*level = wants_last ? MAX(*level, cache->level) : *level;
	vector_for_each(cache, &search->machine->caches) {
		CLEANUP(ranges_deinit) struct ranges cpus = { 0 };

		if (cache->level != *level || !cache->cpu_list || !*cache->cpu_list)
			continue;
		error_free(ranges_parse(&cpus, cache->cpu_list, LIMIT_CPUS - 1));
		vector_for_each(range, &cpus.list) {
			TRY(counts_check_size(search->counts,
					      sharers += range->last - range->first + 1));
			for (uint64_t cpu = range->first; cpu <= range->last; cpu++)
				*vector_at(&search->cache_of_cpu, cpu) =
					(int32_t)cpus.list.items[0].first + 1;
		}
	}
	return NULL;
}

/* A kernel without NUMA has one node. */
static bool add_node(const struct features *machine, int32_t cpu, struct strbuf *label)
{
	vector_for_each(node, &machine->numa_nodes) {
		if (ranges_contain(&node->cpus, (uint64_t)cpu)) {
			strbuf_addf(label, "N%" PRIu32, node->number);
			return true;
		}
	}
	strbuf_add_text(label, "N0");
	return !machine->numa_nodes.count && machine->cpu_places.count;
}

/* False if the machine does not tell. */
static bool add_part(struct place_search *search, int32_t cpu, struct strbuf *label)
{
	const enum aggregation_mode mode = search->aggregation.mode;

	if (mode == PER_NODE)
		return add_node(search->machine, cpu, label);
	if ((size_t)cpu >= search->machine->cpu_places.count)
		return false;

	const struct cpu_place *place = &search->machine->cpu_places.items[cpu];
	int64_t number = place->socket;

	strbuf_addf(label, "S%" PRId32, place->socket);
	if (mode != PER_SOCKET)
		strbuf_addf(label, "-D%" PRId32, MAX(place->die, 0));
	if (mode == PER_CORE) {
		number = place->core;
		strbuf_addf(label, "-C%" PRId64, number);
	} else if (mode == PER_CACHE) {
		number = *vector_at(&search->cache_of_cpu, (size_t)cpu) - 1;
		strbuf_addf(label, "-L%" PRIu32 "-ID%" PRId64, search->aggregation.cache_level,
			    number);
	} else if (mode == PER_CLUSTER) {
		number = !search->is_this_machine
				 ? -1
				 : system_number(-1,
						 "%s/devices/system/cpu/cpu%d/topology/cluster_id",
						 sysfs_root(), cpu);
		strbuf_addf(label, "-CLS%" PRId64, number);
	}
	return number >= 0;
}

static struct error *add_label(struct place_search *search, const struct counter *counter,
			       struct strbuf *label)
{
	const enum aggregation_mode mode = search->aggregation.mode;
	const struct counted_thread *thread = &search->counts->threads.items[counter->thread];
	/* Only a tool count is on no CPU. */
	const int32_t cpu = MAX(counter->cpu, 0);

	if (mode == PER_THREAD)
		strbuf_addf(label, "%s-%" PRId32, thread->name, thread->tid);
	else if (mode == PER_CPU)
		strbuf_addf(label, "%" PRId32, cpu);
	else if (mode != PER_TARGET && !add_part(search, cpu, label))
		return error_new(ERR_UNSUPPORTED, "%s does not tell the %s of CPU %" PRId32,
				 search->is_this_machine ? "this machine" : "the recording",
				 aggregation_name(mode), cpu);
	return NULL;
}

static bool has_label(const void *place, const void *label)
{
	return text_equal(((const struct count_place *)place)->label, label);
}

static uint64_t key_of(const struct place_search *search, const struct counter *counter)
{
	return search->aggregation.mode == PER_THREAD ? counter->thread : (uint32_t)counter->cpu;
}

static struct error *find_place(struct place_search *search, const struct counter *counter,
				struct arena *arena)
{
	AUTO_STRBUF struct strbuf label = { 0 };

	TRY(add_label(search, counter, &label));

	const char *text = strbuf_text(&label);
	struct count_place *place = table_find(&search->by_label, hash_text(text), has_label, text);

	if (!place) {
		place = ARENA_NEW(arena, struct count_place);
		place->label = arena_strdup(arena, text);
		table_add(&search->by_label, hash_text(text), place);
		vector_push(&search->found, place);
	}
	table_add(&search->by_key, key_of(search, counter), place);
	return NULL;
}

static int compare_places(const void *a, const void *b)
{
	return strverscmp((*(struct count_place *const *)a)->label,
			  (*(struct count_place *const *)b)->label);
}

static struct error *check_mode(const struct counts *counts, enum aggregation_mode mode)
{
	if (mode == PER_THREAD && counts_are_of_cpus(counts))
		return error_new(ERR_USAGE, "--per-thread needs counts of threads");
	if (mode != PER_THREAD && mode != PER_TARGET && !counts_are_of_cpus(counts))
		return error_new(ERR_USAGE, "counts for each %s need whole CPUs: -a or -C",
				 aggregation_name(mode));
	return NULL;
}

struct error *count_places_find(struct count_places *places, const struct counts *counts,
				struct aggregation aggregation, const struct features *machine,
				const struct ranges *online)
{
	CLEANUP(features_deinit) struct features own = { 0 };
	CLEANUP(place_search_deinit)
	struct place_search search = { counts, aggregation, machine ?: &own, !machine };
	const enum aggregation_mode mode = aggregation.mode;

	TRY(check_mode(counts, mode));
	if (!machine && mode != PER_TARGET && mode != PER_CPU && mode != PER_THREAD)
		TRY(read_this_machine(&own, online));
	if (mode == PER_CACHE)
		TRY(find_caches(&search));
	vector_for_each(counter, &counts->counters) {
		if (!table_get(&search.by_key, key_of(&search, counter)))
			TRY(find_place(&search, counter, &places->arena));
	}
	vector_sort(&search.found, compare_places);
	vector_for_each(place, &search.found) {
		(*place)->rank = (uint32_t)places->labels.count;
		vector_push(&places->labels, (*place)->label);
	}
	if (!places->labels.count && mode == PER_TARGET)
		vector_push(&places->labels, "");
	vector_for_each(counter, &counts->counters) {
		const struct count_place *place =
			table_get(&search.by_key, key_of(&search, counter));

		vector_push(&places->of_counter, place->rank);
	}
	return NULL;
}

void count_places_deinit(struct count_places *places)
{
	vector_deinit(&places->labels);
	vector_deinit(&places->of_counter);
	arena_deinit(&places->arena);
}
