/* Many small objects with one lifetime. A zeroed arena is empty. Not for two threads at once. */
#pragma once

#include "util/base/compiler.h"

struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t left, total;
};

void arena_deinit(struct arena *arena);

/* Zeroed, and aligned for pointers and 64-bit numbers. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *bytes,
						  size_t size);
__attribute__((returns_nonnull)) char *arena_strdup(struct arena *arena, const char *text);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
