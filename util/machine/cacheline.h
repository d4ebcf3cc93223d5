/* Where a sampled data address lies, and which cache line that is across threads and processes. */
#pragma once

#include "util/machine/machine.h"

#define SYSV_PREFIX "/SYSV" /* then the segment's key, in hexadecimal */

struct data_place {
	uint64_t address;      /* virtual */
	enum cpu_mode mode;    /* of the memory: the kernel also reaches into user memory */
	int32_t pid;	       /* whose address space it is; -1 for the kernel's */
	const struct map *map; /* NULL if none was recorded there */
};

/* `mode` is the sample's. */
struct data_place data_place_find(const struct machine *machine, const struct thread *thread,
				  enum cpu_mode mode, uint64_t address);

/*
 * The map through which the place has its name: its own, except that a binary's .bss belongs to the
 * data map before it. frames_intern() on that map gives the variable's symbol. It may read the
 * binary, and is for a tool's callbacks.
 */
const struct map *data_place_naming_map(const struct data_place *place,
					const struct thread *thread);

/* Equal for two accesses exactly when they touch one line. It has no padding, and may be hashed. */
struct cacheline_id {
	uint64_t start;		   /* the offset in shared memory; otherwise the virtual address */
	struct file_identity file; /* of shared memory */
	uint32_t name;		   /* tells shared memory apart where `file` does not */
	int32_t pid;		   /* the owner of private memory; otherwise -1 */
};

/* `line_size` is a power of two. */
struct cacheline_id cacheline_id_of(const struct data_place *place, uint32_t line_size);

/* By start, then by owner. */
int cacheline_id_compare(const struct cacheline_id *a, const struct cacheline_id *b);

static inline uint64_t cacheline_start(uint64_t address, uint32_t line_size)
{
	return address & ~(uint64_t)(line_size - 1);
}
