/*
 * The hash table: open addressing, from a 64-bit key to a pointer that is not NULL. The key is
 * either the whole identity of an item (table_get) or a hash of it (table_find). A zeroed table is
 * empty. It does not own its items, and its order is arbitrary: sort before showing.
 */
#pragma once

#include "util/base/compiler.h"

#define XXH_INLINE_ALL
#include <string.h>
#include <xxhash.h>

struct table_slot {
	uint64_t key;
	void *item;
};

struct table {
	struct table_slot *slots;
	size_t capacity; /* a power of two */
	size_t count;
};

static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

static inline uint64_t hash_text(const char *text)
{
	return hash_bytes(text, strlen(text));
}

/* Folds one more value into a hash. */
static inline uint64_t hash_pair(uint64_t hash, uint64_t value)
{
	return hash_bytes((const uint64_t[]){ hash, value }, 2 * sizeof(uint64_t));
}

/* Spreads any keys evenly over 2 to the power of `bits` places, in one multiplication. */
static inline size_t hash_to_place(uint64_t key, int bits)
{
	const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

	return (key ^ key >> 32) * golden_ratio >> (64 - bits);
}

static inline size_t table_home(const struct table *table, uint64_t key)
{
	return hash_to_place(key, __builtin_ctzll(table->capacity));
}

/* The item under `key` for which matches(item, wanted) holds. */
static inline void *table_find(const struct table *table, uint64_t key,
			       bool (*matches)(const void *item, const void *wanted),
			       const void *wanted)
{
	if (!table->count)
		return NULL;
	for (size_t at = table_home(table, key);; at = (at + 1) & (table->capacity - 1)) {
		const struct table_slot *slot = &table->slots[at];

		if (!slot->item || (slot->key == key && (!matches || matches(slot->item, wanted))))
			return slot->item;
	}
}

static inline void *table_get(const struct table *table, uint64_t key)
{
	return table_find(table, key, NULL, NULL);
}

/*
 * A look-up in a large table mostly waits for memory: for the slot, then for the item. Ten waits
 * side by side take no longer than one, so hot paths call these for a run of keys beforehand.
 */
static inline void table_prefetch_slot(const struct table *table, uint64_t key)
{
	if (table->count)
		prefetch(&table->slots[table_home(table, key)]);
}

static inline void table_prefetch_item(const struct table *table, uint64_t key, size_t size)
{
	const void *likely = table_get(table, key);

	if (likely)
		prefetch_bytes(likely, size);
}

/* Adds an item without looking for an equal one. */
void table_add(struct table *table, uint64_t key, void *item);
void table_remove(struct table *table, uint64_t key, const void *item);
void table_clear(struct table *table); /* keeps its room */
void table_deinit(struct table *table);

/* Sets the caller's variable to each item in turn. The table must not change meanwhile. */
#define table_for_each(variable, table)                            \
	for (size_t slot_ = 0; slot_ < (table)->capacity; slot_++) \
		if (((variable) = (table)->slots[slot_].item))
