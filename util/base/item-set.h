/*
 * A set keyed by a small integer: an array slot holds the first item, and a hash table the rest.
 * A pass in the integers' order then seldom waits for memory.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/table.h"
#include "util/base/vector.h"

/* A zeroed set is empty. */
struct item_set {
	VECTOR(void *) firsts; /* by number */
	struct table others;
};

/* An item, whose first `identity_size` bytes have no padding and tell it from all others. */
struct item_key {
	const void *bytes;
	size_t identity_size, size;
};

#define ITEM_KEY(item, first_other_member)                                           \
	((struct item_key){ item, offsetof(__typeof__(*(item)), first_other_member), \
			    sizeof(*(item)) })

static inline bool item_has_key(const void *item, const void *wanted)
{
	const struct item_key *key = wanted;

	return !memcmp(item, key->bytes, key->identity_size);
}

/* Gives the equal item. If there is none, it adds a copy in the arena and returns true. */
static inline __attribute__((always_inline)) bool item_set_intern(struct item_set *set,
								  size_t number,
								  struct item_key key,
								  struct arena *arena, void **item)
{
	void **first = vector_at(&set->firsts, number);

	if (!*first) {
		*item = *first = arena_copy(arena, key.bytes, key.size);
		return true;
	}
	*item = *first;
	if (item_has_key(*item, &key))
		return false;

	const uint64_t hash = hash_bytes(key.bytes, key.identity_size);

	*item = table_find(&set->others, hash, item_has_key, &key);
	if (*item)
		return false;
	*item = arena_copy(arena, key.bytes, key.size);
	table_add(&set->others, hash, *item);
	return true;
}

static inline void item_set_deinit(struct item_set *set)
{
	vector_deinit(&set->firsts);
	table_deinit(&set->others);
}
