/* Where a system keeps the debug file of a binary. */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/elf-file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct debug_places {
	VECTOR(char *) paths; /* within the binary's root, the likeliest first */
	uint32_t checksum;    /* the debug link's */
};

struct debug_places debug_places_of(const struct elf_file *binary, const char *path);
void debug_places_deinit(struct debug_places *places);
#define AUTO_DEBUG_PLACES CLEANUP(debug_places_deinit)
