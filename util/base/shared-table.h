/*
 * A table (see table.h) that several threads read and add to at once. Reading takes no lock, and
 * adding locks one of its shards. Nothing is ever removed. A zeroed one is empty.
 */
#pragma once

#include "util/base/table.h"

#include <pthread.h>
#include <stdatomic.h>

#define SHARD_BITS 5

struct shard {
	struct shard *outgrown; /* which readers may still be in */
	int bits;
	struct shared_slot {
		uint64_t key;
		void *_Atomic item;
	} slots[];
};

struct shared_table {
	struct shard *_Atomic shards[1 << SHARD_BITS];
	union shard_lock {
		struct {
			pthread_mutex_t mutex;
			size_t count;
		};
		char line[CACHE_LINE_SIZE];
	} locks[1 << SHARD_BITS];
};

typedef bool item_matcher(const void *item, const void *wanted);

static inline const struct shard *shard_of(const struct shared_table *table, uint64_t key)
{
	return atomic_load_explicit(&table->shards[hash_to_place(key, SHARD_BITS)],
				    memory_order_acquire);
}

static inline size_t shard_home(const struct shard *shard, uint64_t key)
{
	return hash_to_place(key, SHARD_BITS + shard->bits) & (BIT(shard->bits) - 1);
}

/* As table_find(). It may miss an item that is being added meanwhile. */
static inline void *shared_table_find(const struct shared_table *table, uint64_t key,
				      item_matcher *matches, const void *wanted)
{
	const struct shard *shard = shard_of(table, key);

	if (!shard)
		return NULL;
	for (size_t at = shard_home(shard, key);; at = (at + 1) & (BIT(shard->bits) - 1)) {
		void *item = atomic_load_explicit(&shard->slots[at].item, memory_order_acquire);

		if (!item || (shard->slots[at].key == key && (!matches || matches(item, wanted))))
			return item;
	}
}

static inline void *shared_table_get(const struct shared_table *table, uint64_t key)
{
	return shared_table_find(table, key, NULL, NULL);
}

static inline void shared_table_prefetch_slot(const struct shared_table *table, uint64_t key)
{
	const struct shard *shard = shard_of(table, key);

	if (shard)
		prefetch(&shard->slots[shard_home(shard, key)]);
}

/* Adds the item, unless one matches it already. Returns the one that the table now has. */
void *shared_table_add(struct shared_table *table, uint64_t key, void *item, item_matcher *matches);

/* These are for a thread that has the table to itself. */
size_t shared_table_count(const struct shared_table *table);
void shared_table_trim(struct shared_table *table); /* frees what it has outgrown */
void shared_table_deinit(struct shared_table *table);
