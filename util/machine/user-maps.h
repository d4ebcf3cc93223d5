/* A process's maps, and which of its files, JIT maps or jitdumps names the code in each. */
#pragma once

#include "util/machine/machine.h"

/* So many generations of JIT maps are asked about inherited code, besides the first. */
#define MOST_FORKS_FOLLOWED 8

/* `is_from_proc`: the record is part of a list of a running process's maps, in address order. */
void user_maps_add(struct machine *machine, struct process *process, struct map map,
		   bool is_from_proc);
const struct map *user_maps_find(const struct machine *machine, const struct process *process,
				 uint64_t address);

/* Gives a forked child what its parent has at this time. */
void user_maps_inherit(struct machine *machine, struct process *child, struct process *parent,
		       uint64_t time);

/* If the record announces a jitdump, the process's code is named by that from now on. */
void user_maps_take_jit_dump(struct machine *machine, struct process *process,
			     const struct mmap_record *mmap);
