#include "util/inject/hit-maps.h"

#include "util/data/pack.h"
#include "util/record/file-notes.h"

static void add_map(struct hit_maps *hits, const struct map *map)
{
	if (!map)
		return;

	/* A reader puts the old image aside at an exec, so what is hit of it then is new again. */
	const struct process *process = hits->thread->process;
	const uint64_t identity[] = { (uintptr_t)map, (uintptr_t)process,
				      process->leaving.tree != NULL, hits->epoch };
	const uint64_t key = hash_bytes(identity, sizeof(identity));

	if (table_get(&hits->seen, key))
		return;
	table_add(&hits->seen, key, hits);
	vector_push(&hits->fresh, map);
}

static const struct map *map_at(const struct hit_maps *hits, uint64_t address)
{
	const struct machine *machine = &hits->session->machine;

	return machine_find_map(machine, hits->thread, MODE_USER, address)
		       ?: machine_find_map(machine, hits->thread, MODE_KERNEL, address);
}

/* A call can be the last instruction of its map. */
static void add_address(struct hit_maps *hits, uint64_t address)
{
	const struct map *map = map_at(hits, address);

	add_map(hits, map);
	if (!map || map->start == address)
		add_map(hits, map_at(hits, address - 1));
}

static void add_unwound(struct hit_maps *hits, const struct sample *sample)
{
	const struct stack_options options = { DEFAULT_MAX_STACK, .is_quiet = true,
					       .is_transient = true, .unwinder = hits->unwinder };

	if (!hits->stacks)
		hits->stacks = stacks_create(hits->session, &options);

	const struct callchain_cursor *cursor =
		stacks_fill_cursor(hits->stacks, sample, hits->thread);

	vector_for_each(node, &cursor->nodes)
		add_map(hits, node->map);
}

void hit_maps_find(struct hit_maps *hits, const struct record *record)
{
	const struct sample *sample = &record->sample;

	hits->fresh.count = 0;
	if (!record->event || (record->type != PERF_RECORD_SAMPLE && !record_is_user_data(record)))
		return;
	hits->thread = machine_thread_of_sample(&hits->session->machine, sample);
	add_map(hits, map_at(hits, sample->ip));
	for (size_t i = 0; i < sample->callchain_length; i++) {
		if (!callchain_value_is_marker(sample->callchain[i]))
			add_address(hits, sample->callchain[i]);
	}
	for (size_t i = 0; i < sample->branches.count; i++) {
		add_map(hits, map_at(hits, sample->branches.entries[i].from));
		add_map(hits, map_at(hits, sample->branches.entries[i].to));
	}
	if (record->type == PERF_RECORD_SAMPLE && sample_has_stack_copy(sample))
		add_unwound(hits, sample);
}

void hit_maps_deinit(struct hit_maps *hits)
{
	stacks_destroy_cleanup(&hits->stacks);
	table_deinit(&hits->seen);
	vector_deinit(&hits->fresh);
}

static void pack_trailer(struct strbuf *out, const struct event *event, const struct sample_id *at)
{
	const uint64_t fields = event->trailer_size ? event->attr.sample_type : 0;

	if (fields & PERF_SAMPLE_TID) {
		pack_u32(out, (uint32_t)at->pid);
		pack_u32(out, (uint32_t)at->tid);
	}
	if (fields & PERF_SAMPLE_TIME)
		pack_u64(out, at->time);
	if (fields & PERF_SAMPLE_ID)
		pack_u64(out, at->id);
	if (fields & PERF_SAMPLE_STREAM_ID)
		pack_u64(out, at->stream_id);
	if (fields & PERF_SAMPLE_CPU) {
		pack_u32(out, (uint32_t)at->cpu);
		pack_u32(out, 0);
	}
	if (fields & PERF_SAMPLE_IDENTIFIER)
		pack_u64(out, at->id);
}

void pack_map(struct strbuf *out, const struct mmap_record *map, enum cpu_mode mode,
	      const struct record *moment)
{
	const size_t place = pack_record(out, PERF_RECORD_MMAP2, (uint16_t)mode);

	pack_map_fields(out, map);
	pack_trailer(out, moment->event, &moment->at);
	if (map->build_id.size)
		put_id_in_map(out->bytes + place, &map->build_id);
	pack_record_end(out, place);
}

void announce_build_id(struct rewritten_header *header, struct strbuf *out, const char *path,
		       enum cpu_mode mode, const struct build_id *id)
{
	struct description *description = &header->description;

	if (!header->is_pipe)
		out = description_has(description, FEATURE_BUILD_ID)
			      ? &description->sections[FEATURE_BUILD_ID]
			      : description_begin(description, FEATURE_BUILD_ID);
	pack_build_id(out, path, mode, id);
}
