/* A stretch of an address space. A map never changes, and lasts as long as its machine. */
#pragma once

#include "util/symbol/dso.h"

#include <sys/mman.h>

struct map {
	uint64_t start, end; /* end is not included */
	uint64_t offset;     /* the dso address of `start` */
	struct dso *dso;
	uint64_t page_offset; /* the recorded offset of `start`, for anonymous memory too */
	struct file_identity file;
	uint32_t protection, flags; /* PROT_* and MAP_* */
	int32_t jit_pid; /* the process that mapped it, if a JIT map may name code in it; else 0 */
	uint32_t serial; /* of the maps in a machine, the older has the lower */
	const struct map *former_code; /* what lay here before this memory, which is no code yet */
};

static inline uint64_t map_dso_address(const struct map *map, uint64_t address)
{
	return address - map->start + map->offset;
}

static inline struct map map_part(const struct map *whole, uint64_t start, uint64_t end)
{
	struct map part = *whole;

	part.offset += start - whole->start;
	part.page_offset += start - whole->start;
	part.start = start;
	part.end = end;
	return part;
}
