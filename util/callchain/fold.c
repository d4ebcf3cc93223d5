#include "util/callchain/fold.h"

#include "util/symbol/sources.h"

#define BYTES_PER_SLOT 256

struct folded_stretch {
	const struct dso *dso;
	uint64_t start, size; /* in dso addresses */
	bool is_in_function;
	const struct map *map; /* through which `frame` was last found */
	const struct frame *frame;
};

void fold_cache_deinit(struct fold_cache *cache)
{
	free(cache->slots);
}

static struct folded_stretch look_up(struct dso *dso, uint64_t address)
{
	if (!dso_is_at_hand(dso))
		return (struct folded_stretch){ 0 };

	struct vicinity around = { address, MAX(UINT64_MAX - address, 1) };
	const bool is_in_function = dso_narrow_to_function(dso, address, &around);

	return (struct folded_stretch){ dso, address - around.before, around.before + around.after,
					is_in_function };
}

static inline struct folded_stretch *slot_of(const struct fold_cache *cache,
					     const struct resolver *resolver, const struct map *map,
					     uint64_t ip)
{
	return &cache->slots[hash_to_place(map_dso_address(map, ip) / BYTES_PER_SLOT +
						   (uintptr_t)map->dso,
					   resolver->cache_bits)];
}

/* NULL if it keeps its own address. */
static inline const struct frame *fold(const struct fold_cache *cache, struct resolver *resolver,
				       const struct map *map, const struct sample *sample)
{
	if (!map || (map->dso->kind != DSO_USER && map->dso->kind != DSO_KERNEL))
		return NULL;

	const uint64_t address = map_dso_address(map, sample->ip);
	struct folded_stretch *slot = slot_of(cache, resolver, map, sample->ip);

	if (slot->dso != map->dso || address - slot->start >= slot->size)
		*slot = look_up(map->dso, address);
	if (slot->is_in_function && slot->map != map) {
		slot->map = map;
		slot->frame = resolver_find_frame(resolver, map, sample->mode,
						  sample->ip - (address - slot->start), false);
	}
	return slot->frame;
}

void fold_samples(struct fold_cache *cache, struct resolver *resolver,
		  const struct thread_sample *samples, size_t count, struct found_stack *found)
{
	const struct map *maps[MAX_SAMPLES_AT_ONCE];

	if (UNLIKELY(!cache->slots))
		cache->slots = xcalloc_dense(sizeof(*cache->slots) << resolver->cache_bits);
	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = samples[i].sample;

		maps[i] = machine_find_map(resolver->machine, samples[i].thread, sample->mode,
					   sample->ip);
		if (maps[i])
			prefetch_bytes(slot_of(cache, resolver, maps[i], sample->ip),
				       sizeof(*cache->slots));
	}
	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = samples[i].sample;

		found[i] = (struct found_stack){
			.leaf = fold(cache, resolver, maps[i], sample)
					?: resolver_find_frame(resolver, maps[i], sample->mode,
							       sample->ip, false)
		};
	}
}
