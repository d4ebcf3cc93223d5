#include "util/data/block.h"

#include "util/base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* A trip through a file costs much more than mapping a window again. */
#define ALLOCATED_BUDGET (48 * MIB)
#define USUAL_RECORD_SIZE 128

void block_store_init(struct block_store *store)
{
	*store = (struct block_store){ .aside_fd = -1 };
}

static void drop_bytes(struct block *block)
{
	if (block->fd < 0) {
		free(block->bytes);
	} else if (block->bytes) {
		munmap(block->bytes, block->size);
		block->store->mapped -= block->size;
	}
	block->bytes = NULL;
}

static void free_list(struct block *block)
{
	for (struct block *next; block; block = next) {
		next = LIST_NEXT(block, link);
		drop_bytes(block);
		vector_deinit(&block->entries);
		free(block);
	}
}

void block_store_deinit(struct block_store *store)
{
	free_list(LIST_FIRST(&store->in_use));
	free_list(LIST_FIRST(&store->spare));
	file_close(&store->aside_fd);
}

/* Spare blocks keep their buffers: fresh pages cost more than parsing their contents. */
static struct block *take_block(struct block_store *store, uint64_t origin)
{
	struct block *block = LIST_FIRST(&store->spare);

	if (block)
		LIST_REMOVE(block, link);
	else
		block = NEW(struct block);
	LIST_INSERT_HEAD(&store->in_use, block, link);
	block->store = store;
	block->origin = origin;
	block->fd = -1;
	block->size = block->entries.count = block->last_batch = 0;
	block->is_decompressed = false;
	block_pin(block);
	return block;
}

struct block *block_create(struct block_store *store, uint64_t origin, bool is_decompressed)
{
	struct block *block = take_block(store, origin);

	block->is_decompressed = is_decompressed;
	if (!block->bytes)
		block->bytes = is_decompressed ? xmalloc_dense(BUFFER_SIZE) : xmalloc(BUFFER_SIZE);
	return block;
}

static struct error *map_bytes(struct block *block)
{
	struct stat status;

	if (!fstat(block->fd, &status) && (uint64_t)status.st_size < block->origin + block->size)
		return error_at(ERR_CORRUPT, (uint64_t)status.st_size,
				"the file shrank while it was read");

	void *bytes =
		mmap(NULL, block->size, PROT_READ, MAP_PRIVATE, block->fd, (off_t)block->origin);

	if (bytes == MAP_FAILED)
		return error_os("cannot map");
	block->bytes = bytes;
	block->store->mapped += block->size;
	return NULL;
}

struct error *block_map(struct block_store *store, int fd, uint64_t offset, uint64_t end,
			struct block **result)
{
	struct block *block = take_block(store, offset - offset % WINDOW_STEP);

	drop_bytes(block);
	block->fd = fd;
	block->size = MIN(WINDOW_STEP + BUFFER_SIZE, end - block->origin);
	vector_reserve(&block->entries, block->size / USUAL_RECORD_SIZE);
	TRY(map_bytes(block));
	*result = block;
	return NULL;
}

static void charge(struct block *block, size_t bytes)
{
	block->store->allocated += bytes - block->charged;
	block->charged = bytes;
}

void block_release(struct block *block)
{
	if (--block->references)
		return;
	if (block->fd >= 0)
		drop_bytes(block);
	charge(block, 0);
	LIST_REMOVE(block, link);
	LIST_INSERT_HEAD(&block->store->spare, block, link);
}

static size_t entry_bytes(const struct block *block)
{
	return block->entries.count * sizeof(*block->entries.items);
}

static size_t buffer_bytes(const struct block *block)
{
	return block->fd < 0 ? block->size : 0;
}

static struct error *write_aside(struct block *block)
{
	struct block_store *store = block->store;

	if (store->aside_fd < 0)
		TRY(file_open_temporary(&store->aside_fd));
	TRY(file_write(store->aside_fd, block->entries.items, entry_bytes(block)));
	TRY(file_write(store->aside_fd, block->bytes, buffer_bytes(block)));
	block->is_in_file = true;
	block->file_offset = store->aside_size;
	store->aside_size += entry_bytes(block) + buffer_bytes(block);
	free(TAKE(block->entries.items));
	charge(block, 0);
	return NULL;
}

struct error *block_seal(struct block *block)
{
	struct block_store *store = block->store;

	if (block->pins == 1 && block->references > 1) {
		charge(block, entry_bytes(block) + buffer_bytes(block));
		if (store->allocated > ALLOCATED_BUDGET && !store->stays_in_memory)
			TRY(error_wrap(write_aside(block), "sorting through a temporary file"));
		block->is_aside =
			block->is_in_file || (block->fd >= 0 && store->mapped > store->most_mapped);
		if (block->is_aside)
			drop_bytes(block);
	}
	block_unpin(block);
	return NULL;
}

static struct error *read_back(struct block *block)
{
	const int fd = block->store->aside_fd;
	const size_t entries = entry_bytes(block), buffer = buffer_bytes(block);

	block->is_in_file = false;
	block->entries.items = xmalloc(entries);
	block->entries.capacity = block->entries.count;
	TRY(file_read_at(fd, block->entries.items, entries, block->file_offset));
	TRY(file_read_at(fd, block->bytes, buffer, block->file_offset + entries));
	fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)block->file_offset,
		  (off_t)(entries + buffer));
	return NULL;
}

struct error *block_restore(struct block *block)
{
	struct block *spare = LIST_FIRST(&block->store->spare);

	/* Blocks come back as others are done with, so spare ones would only pile up. */
	if (spare) {
		LIST_REMOVE(spare, link);
		LIST_NEXT(spare, link) = NULL;
		free_list(spare);
	}
	block->is_aside = false;
	if (block->fd >= 0)
		TRY(map_bytes(block));
	else
		block->bytes = xmalloc(BUFFER_SIZE);
	return block->is_in_file ? read_back(block) : NULL;
}
