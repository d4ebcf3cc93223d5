/* A stretch of an address space. A map never changes, and lasts as long as its machine. */
#pragma once

#include "util/symbol/dso.h"

struct map {
	uint64_t start, end; /* end is not included */
	uint64_t offset;     /* the dso address of `start` */
	struct dso *dso;
	uint64_t page_offset; /* the recorded offset of `start`, for anonymous memory too */
	struct file_identity file;
	uint32_t protection, flags; /* PROT_* and MAP_* */
};

static inline uint64_t map_dso_address(const struct map *map, uint64_t address)
{
	return address - map->start + map->offset;
}
