/* The maps of one address space, as they are now. */
#pragma once

#include "util/machine/map.h"

struct map_tree;

/* What the address spaces of one machine share. */
struct map_store {
	struct arena arena;
	uint64_t last_version;
	uint32_t last_serial;
};

/* A zeroed one is empty. */
struct maps {
	struct map_tree *tree; /* shared after a fork, until either side changes it */
	uint64_t version;      /* equal versions have equal maps, so caches can key on it */
};

void maps_deinit(struct maps *maps);
void maps_copy(struct maps *to, const struct maps *from);
size_t maps_count(const struct maps *maps);

/* The new map wins: what it overlaps is trimmed, split or dropped. */
void maps_insert(struct maps *maps, struct map_store *store, const struct map *map);
void maps_remove(struct maps *maps, struct map_store *store, uint64_t start, uint64_t end);

const struct map *maps_find(const struct maps *maps, uint64_t address);

/* The first map that ends after an address, and the last that starts at or before it. */
const struct map *maps_at_or_after(const struct maps *maps, uint64_t address);
const struct map *maps_at_or_before(const struct maps *maps, uint64_t address);
