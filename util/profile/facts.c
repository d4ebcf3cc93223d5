/* Takes from a sample what the sort keys need, and no more, so that equal samples stay equal. */
#include "util/data/data-src.h"
#include "util/profile/private.h"

static int32_t socket_of(const struct features *features, int32_t cpu)
{
	if (cpu < 0 || (size_t)cpu >= features->cpu_places.count)
		return -1;
	return features->cpu_places.items[cpu].socket;
}

static void take_data_facts(struct profile *profile, const struct sample *sample,
			    const struct thread *thread, struct sample_facts *facts)
{
	const struct session *session = profile->session;
	const struct data_place place =
		data_place_find(&session->machine, thread, sample->mode, sample->address);
	const struct map *map = data_place_naming_map(&place, thread);
	struct frames *frames = stacks_frames(profile->stacks);

	if (profile->options->facts & FACT_DATA_ADDRESS) {
		facts->data_address = place.address;
		facts->data = frames_intern(frames, map, place.mode, place.address, false);
	}
	if (profile->options->facts & FACT_CACHE_LINE) {
		const uint32_t size = features_cache_line_size(&session->recording->features);
		const uint64_t start = cacheline_start(place.address, size);

		facts->line = cacheline_id_of(&place, size);
		facts->line_start = frames_intern(frames, map && start >= map->start ? map : NULL,
						  place.mode, start, false);
	}
}

static const struct typed_access *access_of(struct profile *profile, const struct sample *sample,
					    const struct thread *thread)
{
	const struct map *map =
		machine_find_map(&profile->session->machine, thread, sample->mode, sample->ip);

	return typed_accesses_intern(
		&profile->accesses,
		frames_intern(stacks_frames(profile->stacks), map, sample->mode, sample->ip, false),
		event_skids(sample->event));
}

unsigned sample_facts_operation(const struct sample_facts *facts)
{
	const unsigned recorded = data_src_decode(facts->data_src).operation;

	if (!facts->access || (recorded & ~OPERATION_UNAVAILABLE))
		return recorded;
	return facts->access->stores ? OPERATION_STORE : facts->access->loads ? OPERATION_LOAD : 0;
}

void profile_take_facts(struct profile *profile, const struct sample *sample,
			const struct thread *thread, struct sample_facts *facts)
{
	const struct profile_options *options = profile->options;
	const unsigned wanted = options->facts;

	*facts = (struct sample_facts){ 0 };
	if (wanted & FACT_CPU) {
		facts->cpu = sample->at.cpu;
		facts->socket = socket_of(&profile->session->recording->features, sample->at.cpu);
	}
	if (wanted & FACT_TIME)
		facts->time = sample->at.time - sample->at.time % options->time_quantum;
	if (wanted & FACT_ADDRESS)
		facts->address = sample->ip;
	if (wanted & FACT_WEIGHT)
		facts->weight = sample->weight;
	if (wanted & FACT_LATENCY) {
		facts->instruction_latency = sample->instruction_latency;
		facts->retire_latency = sample->retire_latency;
	}
	if (wanted & FACT_DATA_SRC)
		facts->data_src = sample->data_src;
	if (wanted & FACT_PHYSICAL_ADDRESS)
		facts->physical_address = sample->physical_address;
	if (wanted & FACT_PARALLELISM)
		facts->parallelism = parallelism_at_sample(&profile->parallelism, thread);
	if (wanted & FACT_CGROUP)
		facts->cgroup = table_get(&profile->session->machine.cgroup_of_id, sample->cgroup);
	if (wanted & FACT_CODE_PAGE)
		facts->code_page_size = sample->code_page_size;
	if (wanted & FACT_DATA_PAGE)
		facts->data_page_size = sample->data_page_size;
	if (wanted & (FACT_DATA_ADDRESS | FACT_CACHE_LINE))
		take_data_facts(profile, sample, thread, facts);
	if (wanted & FACT_DATA_TYPE)
		facts->access = access_of(profile, sample, thread);
	if (wanted & FACT_PAYLOAD) {
		const struct payload_parts parts = { options->whole_payloads, options->fields.items,
						     options->fields.count };

		facts->payload = payloads_intern(&profile->payloads, sample, &parts);
	}
}

static bool facts_match(const void *item, const void *wanted)
{
	return !memcmp(item, wanted, sizeof(struct sample_facts));
}

const struct sample_facts *profile_intern_facts(struct profile *profile,
						const struct sample_facts *facts)
{
	const uint64_t hash = hash_bytes(facts, sizeof(*facts));
	struct sample_facts *kept = table_find(&profile->facts, hash, facts_match, facts);

	if (!kept) {
		kept = arena_copy(&profile->arena, facts, sizeof(*facts));
		table_add(&profile->facts, hash, kept);
	}
	return kept;
}
