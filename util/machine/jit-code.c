#include "util/machine/jit-code.h"

#include <sys/mman.h>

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
	const struct jit_load *first = code->next;

	for (; jit_code_is_due(code, time); code->next++) {
		const struct map map = map_of_load(code, code->next);

		maps_insert(&code->maps, store, &map);
	}
	return code->next != first;
}

bool jit_code_map_without_times(struct jit_code *code, struct map_store *store)
{
	AUTO_VECTOR VECTOR(struct map) reused = { 0 };

	for (; code->next < code->end; code->next++) {
		const struct map map = map_of_load(code, code->next);

		for (const struct map *old = maps_at_or_after(&code->maps, map.start);
		     old && old->start < map.end; old = maps_at_or_after(&code->maps, old->end))
			vector_push(&reused, (struct map){ .start = MAX(old->start, map.start),
							   .end = MIN(old->end, map.end) });
		maps_insert(&code->maps, store, &map);
	}
	vector_for_each(range, &reused)
		maps_remove(&code->maps, store, range->start, range->end);
	return reused.count > 0;
}
