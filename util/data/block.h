/*
 * Pieces of the stream of records: windows mapped from a file, or buffers filled from a pipe or by
 * decompression. Only the pieces in use are held, so neither memory nor address space follows the
 * recording's size. One that waits long in the time-ordering queue is put aside: unmapped, or
 * written to a temporary file. One thread at a time uses a store and its blocks.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

#include <bsd/sys/queue.h>

#define BUFFER_SIZE (256 * KIB)

/* Windows start at multiples of the step, and overlap by a buffer's size. */
#define WINDOW_STEP (2 * MIB)

/* A record that waits for its turn. */
struct block_entry {
	uint64_t time;
	uint32_t position;
	uint16_t size;
	bool changes_machine; /* or may do so */
};

struct block {
	uint8_t *bytes;
	size_t size;
	uint64_t origin; /* the file offset of the first byte, or of the compressed record */
	int fd;		 /* that it is mapped from, or -1 for a buffer */
	bool is_decompressed;
	VECTOR(struct block_entry) entries;

	unsigned references;
	unsigned pins; /* the references that need the bytes to stay where they are */
	uint64_t last_batch;

	bool is_aside, is_in_file;
	uint64_t file_offset; /* in the temporary file */
	size_t charged;	      /* to the store's `allocated` */
	struct block_store *store;
	LIST_ENTRY(block) link;
};

struct block_store {
	LIST_HEAD(, block) in_use, spare;
	size_t mapped, allocated; /* bytes; the second counts only blocks that wait */
	size_t most_mapped;   /* for the owner to set: past it, a window that waits is put aside */
	bool stays_in_memory; /* for the owner to set: no buffer goes to a file */
	int aside_fd;
	uint64_t aside_size;
};

void block_store_init(struct block_store *store);

/* Frees every block, whatever its references. */
void block_store_deinit(struct block_store *store);

/* An empty buffer, pinned once. */
struct block *block_create(struct block_store *store, uint64_t origin, bool is_decompressed);

/* The window that holds a file's `offset`, which is below `end`, pinned once. */
MUST_CHECK struct error *block_map(struct block_store *store, int fd, uint64_t offset, uint64_t end,
				   struct block **block);

static inline void block_hold(struct block *block)
{
	block->references++;
}

void block_release(struct block *block);

static inline void block_pin(struct block *block)
{
	block->references++;
	block->pins++;
}

static inline void block_unpin(struct block *block)
{
	block->pins--;
	block_release(block);
}

/* Unpins a block that will get no more records, and puts it aside if many are waiting. */
MUST_CHECK struct error *block_seal(struct block *block);

/* Brings back the bytes and entries of a block that is aside. */
MUST_CHECK struct error *block_restore(struct block *block);

static inline uint64_t block_file_offset(const struct block *block, size_t position)
{
	return block->origin + (block->is_decompressed ? 0 : position);
}
