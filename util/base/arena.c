#include "util/base/arena.h"

#include "util/base/alloc.h"

#include <string.h>

#define SMALLEST_CHUNK (1 * KIB)
#define LARGEST_SMALL_CHUNK (256 * KIB)
#define LARGE_ARENA (4 * HUGE_ALLOCATION)

struct arena_chunk {
	struct arena_chunk *previous;
	uint64_t words[];
};

void arena_deinit(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *chunk = arena->chunks;

		arena->chunks = chunk->previous;
		free(chunk);
	}
	*arena = (struct arena){ 0 };
}

/* Chunks grow with the arena, so that thousands of small arenas stay small. */
static size_t next_chunk_size(const struct arena *arena)
{
	if (arena->total >= LARGE_ARENA)
		return HUGE_ALLOCATION - sizeof(struct arena_chunk);
	return MIN(MAX(arena->total, SMALLEST_CHUNK), LARGEST_SMALL_CHUNK);
}

static void add_chunk(struct arena *arena, size_t needed)
{
	const size_t size = MAX(needed, next_chunk_size(arena));
	struct arena_chunk *chunk = xcalloc_dense(sizeof(*chunk) + size);

	chunk->previous = arena->chunks;
	*arena = (struct arena){ chunk, (char *)chunk->words, size, arena->total + size };
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = roundup(size, sizeof(uint64_t));
	if (UNLIKELY(size > arena->left || !arena->next))
		add_chunk(arena, size);
	arena->left -= size;
	arena->next += size;
	return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text) + 1);
}
