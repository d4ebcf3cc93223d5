#include "util/machine/cacheline.h"

#include "util/base/text.h"

#include <sys/mman.h>

/* mprotect() and madvise() can cut a .bss into a few maps. */
#define MOST_BSS_PIECES 4

struct data_place data_place_find(const struct machine *machine, const struct thread *thread,
				  enum cpu_mode mode, uint64_t address)
{
	struct data_place place = { .address = address, .mode = mode, .pid = thread->pid };

	if (mode == MODE_KERNEL) {
		/* No map describes the kernel's heap, but it lies in the upper half. */
		if (!(address & BIT(63)) &&
		    machine_mode_of_address(machine, thread, address) != MODE_KERNEL)
			place.mode = MODE_USER;
		else
			place.pid = -1;
	}
	place.map = machine_find_map(machine, thread, place.mode, address);
	return place;
}

static bool is_plain_memory(const struct map *map)
{
	return map->dso->kind == DSO_ANONYMOUS && !(map->flags & MAP_SHARED);
}

const struct map *data_place_naming_map(const struct data_place *place, const struct thread *thread)
{
	if (place->mode != MODE_USER || (place->map && !is_plain_memory(place->map)))
		return place->map;

	const struct maps *maps = &thread->process->maps;
	const struct map *data = maps_at_or_before(maps, place->address);
	uint64_t elf_address;

	for (int i = 0; i < MOST_BSS_PIECES && data && is_plain_memory(data); i++)
		data = maps_find(maps, data->start - 1);
	if (data && data->dso->kind == DSO_USER && (data->protection & PROT_WRITE) &&
	    dso_elf_address(data->dso, map_dso_address(data, place->address), &elf_address))
		return data;
	return place->map;
}

/*
 * A System V segment's inode is its id, which counts from 0 in each IPC namespace and may equal the
 * inode of other shared memory. Its path holds its key.
 */
static uint32_t name_of_shared(const struct map *map)
{
	if (!map->file.major && !map->file.minor && !map->file.inode)
		return dso_rank(map->dso);
	return text_starts_with(map->dso->name, SYSV_PREFIX) ? (uint32_t)hash_text(map->dso->name)
							     : 0;
}

struct cacheline_id cacheline_id_of(const struct data_place *place, uint32_t line_size)
{
	const struct map *map = place->map;

	/* Each writer of a private file map has its own copy, so the file does not identify it. */
	if (!map || !(map->flags & MAP_SHARED))
		return (struct cacheline_id){ .start = cacheline_start(place->address, line_size),
					      .pid = place->pid };

	return (struct cacheline_id){
		.start = cacheline_start(place->address - map->start + map->page_offset, line_size),
		.file = map->file,
		.name = name_of_shared(map),
		.pid = -1,
	};
}

int cacheline_id_compare(const struct cacheline_id *a, const struct cacheline_id *b)
{
	const int order[] = {
		COMPARE(a->start, b->start),
		COMPARE(a->pid, b->pid),
		COMPARE(a->file.major, b->file.major),
		COMPARE(a->file.minor, b->file.minor),
		COMPARE(a->file.inode, b->file.inode),
		COMPARE(a->file.generation, b->file.generation),
		COMPARE(a->name, b->name),
	};

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if (order[i])
			return order[i];
	}
	return 0;
}
