#include "util/machine/jit-code.h"

void jit_code_start(struct jit_code *code, struct dso *dso, const struct jit_load *loads,
		    size_t count)
{
	*code = (struct jit_code){ code->maps, dso, loads, loads, loads + count, loads->pid };
	for (size_t i = 0; i < count; i++)
		code->is_shared |= loads[i].pid != loads->pid;
}

void jit_code_inherit(struct jit_code *child, const struct jit_code *parent, int32_t child_pid)
{
	*child = *parent;
	child->maps = (struct maps){ 0 };
	maps_copy(&child->maps, &parent->maps);
	child->pid = (uint32_t)child_pid;
	child->next = child->is_shared ? child->first : child->end;
}

static struct map map_of_load(const struct jit_code *code, const struct jit_load *load)
{
	return (struct map){
		.start = load->start,
		.end = load->start + MIN(load->size, UINT64_MAX - load->start),
		.offset = load->dso_address,
		.dso = code->dso,
		.protection = PROT_READ | PROT_EXEC,
	};
}

bool jit_code_advance(struct jit_code *code, struct map_store *store, uint64_t time)
{
	const uint64_t version = code->maps.version;

	for (; jit_code_is_due(code, time); code->next++) {
		const struct map map = map_of_load(code, code->next);

		if (code->next->pid == code->pid)
			maps_insert(&code->maps, store, &map);
	}
	return code->maps.version != version;
}

bool jit_code_map_without_times(struct jit_code *code, struct map_store *store)
{
	AUTO_VECTOR VECTOR(struct map) reused = { 0 };
	CLEANUP(maps_deinit) struct maps own = { 0 }; /* without what was inherited */

	for (; code->next != code->end; code->next++) {
		const struct map map = map_of_load(code, code->next);

		if (code->next->pid != code->pid)
			continue;
		for (const struct map *old = maps_at_or_after(&own, map.start);
		     old && old->start < map.end; old = maps_at_or_after(&own, old->end))
			vector_push(&reused, (struct map){ .start = MAX(old->start, map.start),
							   .end = MIN(old->end, map.end) });
		maps_insert(&own, store, &map);
		maps_insert(&code->maps, store, &map);
	}
	vector_for_each(range, &reused)
		maps_remove(&code->maps, store, range->start, range->end);
	return reused.count > 0;
}
