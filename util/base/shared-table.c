#include "util/base/shared-table.h"

#include "util/base/alloc.h"

#define FEWEST_BITS 4

static void place(struct shard *shard, uint64_t key, void *item)
{
	size_t at = shard_home(shard, key);

	while (atomic_load_explicit(&shard->slots[at].item, memory_order_relaxed))
		at = (at + 1) & (BIT(shard->bits) - 1);
	shard->slots[at].key = key;
	atomic_store_explicit(&shard->slots[at].item, item, memory_order_release);
}

static struct shard *larger_copy(struct shard *old)
{
	const int bits = old ? old->bits + 1 : FEWEST_BITS;
	struct shard *shard = xcalloc_dense(sizeof(*shard) + BIT(bits) * sizeof(*shard->slots));

	shard->outgrown = old;
	shard->bits = bits;
	for (size_t i = 0; old && i < BIT(old->bits); i++) {
		void *item = atomic_load_explicit(&old->slots[i].item, memory_order_relaxed);

		if (item)
			place(shard, old->slots[i].key, item);
	}
	return shard;
}

void *shared_table_add(struct shared_table *table, uint64_t key, void *item, item_matcher *matches)
{
	const size_t number = hash_to_place(key, SHARD_BITS);
	union shard_lock *lock = &table->locks[number];

	pthread_mutex_lock(&lock->mutex);

	struct shard *shard = table->shards[number];
	void *known = shared_table_find(table, key, matches, item);

	if (!known) {
		lock->count++;
		if (!shard || 4 * lock->count > 3 * BIT(shard->bits))
			table->shards[number] = shard = larger_copy(shard);
		place(shard, key, item);
	}
	pthread_mutex_unlock(&lock->mutex);
	return known ?: item;
}

size_t shared_table_count(const struct shared_table *table)
{
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(table->locks); i++)
		count += table->locks[i].count;
	return count;
}

void shared_table_trim(struct shared_table *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(table->shards); i++) {
		struct shard *shard = table->shards[i];

		for (struct shard *old; shard && (old = shard->outgrown); free(old))
			shard->outgrown = old->outgrown;
	}
}

void shared_table_deinit(struct shared_table *table)
{
	shared_table_trim(table);
	for (size_t i = 0; i < ARRAY_SIZE(table->shards); i++)
		free(table->shards[i]);
	memset(table, 0, sizeof(*table));
}
