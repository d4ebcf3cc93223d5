#include "util/data/block.h"

#include "util/base/file.h"

#include <fcntl.h>

void block_store_init(struct block_store *store, size_t budget_bytes)
{
	*store = (struct block_store){ .budget = budget_bytes / BLOCK_SIZE, .aside_fd = -1 };
}

static void free_block(struct block *block)
{
	free(block->bytes);
	vector_deinit(&block->entries);
	free(block);
}

static void free_list(struct block *block)
{
	for (struct block *next; block; block = next) {
		next = LIST_NEXT(block, link);
		free_block(block);
	}
}

void block_store_deinit(struct block_store *store)
{
	free_list(LIST_FIRST(&store->in_use));
	free_list(LIST_FIRST(&store->spare));
	file_close(&store->aside_fd);
}

struct block *block_create(struct block_store *store)
{
	struct block *block = LIST_FIRST(&store->spare);

	if (block) {
		LIST_REMOVE(block, link);
	} else {
		block = NEW(struct block);
		block->bytes = xmalloc(BLOCK_SIZE);
		block->store = store;
	}
	LIST_INSERT_HEAD(&store->in_use, block, link);
	store->resident++;
	block->size = block->entries.count = block->last_batch = 0;
	block_pin(block);
	return block;
}

void block_release(struct block *block)
{
	if (--block->references)
		return;
	LIST_REMOVE(block, link);
	LIST_INSERT_HEAD(&block->store->spare, block, link);
	block->store->resident--;
}

static size_t entry_bytes(const struct block *block)
{
	return block->entries.count * sizeof(*block->entries.items);
}

static struct error *put_aside(struct block *block)
{
	struct block_store *store = block->store;

	if (store->aside_fd < 0)
		TRY(file_open_temporary(&store->aside_fd));
	TRY(file_write(store->aside_fd, block->bytes, block->size));
	TRY(file_write(store->aside_fd, block->entries.items, entry_bytes(block)));
	block->aside_offset = store->aside_size;
	store->aside_size += block->size + entry_bytes(block);
	store->resident--;
	free(TAKE(block->bytes));
	free(TAKE(block->entries.items));
	return NULL;
}

struct error *block_seal(struct block *block)
{
	const bool only_queued = block->pins == 1 && block->references > 1;
	struct error *error = NULL;

	if (only_queued && block->store->resident > block->store->budget)
		error = error_wrap(put_aside(block), "sorting through a temporary file");
	block_unpin(block);
	return error;
}

struct error *block_restore(struct block *block)
{
	struct block_store *store = block->store;

	if (block->bytes)
		return NULL;

	/* Taking over a spare block's place keeps the number of buffers from creeping up. */
	struct block *spare = LIST_FIRST(&store->spare);

	if (spare) {
		LIST_REMOVE(spare, link);
		block->bytes = TAKE(spare->bytes);
		free_block(spare);
	} else {
		block->bytes = xmalloc(BLOCK_SIZE);
	}
	block->entries.items = xmalloc(entry_bytes(block));
	block->entries.capacity = block->entries.count;
	store->resident++;
	TRY(file_read_at(store->aside_fd, block->bytes, block->size, block->aside_offset));
	TRY(file_read_at(store->aside_fd, block->entries.items, entry_bytes(block),
			 block->aside_offset + block->size));
	fallocate(store->aside_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		  (off_t)block->aside_offset, (off_t)(block->size + entry_bytes(block)));
	return NULL;
}
