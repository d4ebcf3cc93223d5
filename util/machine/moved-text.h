/*
 * A program may copy its text into anonymous memory at the same address, to get huge pages. The
 * kernel does not record unmapping, so that looks like JIT code where a library once lay. The two
 * are told apart by whether the file can have been unloaded.
 */
#pragma once

#include "util/machine/thread.h"

static inline bool map_is_file_text(const struct map *map)
{
	return map && map->dso->kind == DSO_USER && (map->protection & PROT_EXEC);
}

/* Whether it is the process's program or a library that the program is linked with. */
bool moved_text_is_permanent(const struct process *process, struct dso *file);

/*
 * For a list of the maps of a running process, which has no history: whether executable memory
 * fills a hole in the text of the file next to it. If so, `text` is the file's map for it.
 */
bool moved_text_find_beside(const struct process *process, const struct map *memory,
			    struct map *text);
