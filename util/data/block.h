/*
 * Buffers of records. Records are read into blocks rather than mapped, so that memory and address
 * space do not follow the file's size, and a file that shrinks is an error rather than a signal.
 * A block that waits long in the time-ordering queue can be put aside in a temporary file.
 * One thread at a time uses a store and its blocks.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

#include <bsd/sys/queue.h>

#define BLOCK_SIZE (256 * KIB)

/* A record that waits for its turn. */
struct block_entry {
	uint64_t time;
	uint32_t position;
};

struct block {
	uint8_t *bytes; /* NULL while put aside */
	VECTOR(struct block_entry) entries;
	size_t size;
	uint64_t origin; /* the file offset of the first byte, or of the compressed record */
	bool is_decompressed;

	unsigned references;
	unsigned pins; /* the references that need the bytes to stay where they are */
	uint64_t last_batch;
	uint64_t aside_offset;
	struct block_store *store;
	LIST_ENTRY(block) link;
};

struct block_store {
	LIST_HEAD(, block) in_use, spare;
	size_t resident; /* blocks in use that have their bytes */
	size_t budget;	 /* past this many, blocks are put aside */
	int aside_fd;
	uint64_t aside_size;
};

void block_store_init(struct block_store *store, size_t budget_bytes);

/* Frees every block, whatever its references. */
void block_store_deinit(struct block_store *store);

/* An empty block, pinned once. */
struct block *block_create(struct block_store *store);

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

/* Unpins a block that will get no more records, and puts it aside if memory is short. */
MUST_CHECK struct error *block_seal(struct block *block);

/* Brings a block's bytes and entries back, if they were put aside. */
MUST_CHECK struct error *block_restore(struct block *block);

static inline uint64_t block_file_offset(const struct block *block, size_t position)
{
	return block->origin + (block->is_decompressed ? 0 : position);
}
