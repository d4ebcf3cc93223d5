#include "util/base/groups.h"

#include "util/base/alloc.h"
#include "util/base/parallel.h"
#include "util/base/table.h"

#include <stdatomic.h>

#define FETCHED_AHEAD 16

/* A table that never grows, and so needs no locks. */
struct group_table {
	const struct grouping *grouping;
	uint64_t *keys;		 /* by item */
	uint32_t *slot_of;	 /* likewise */
	_Atomic uint32_t *slots; /* 1 more than a group's first item so far */
	int bits;
};

static bool is_equal(const struct group_table *table, uint32_t a, uint32_t b)
{
	const struct grouping *grouping = table->grouping;

	return table->keys[a] == table->keys[b] &&
	       (!grouping->are_equal || grouping->are_equal(grouping->context, a, b));
}

/* Returns its group's slot. */
static size_t enter(const struct group_table *table, uint32_t item)
{
	for (size_t at = hash_to_place(table->keys[item], table->bits);;
	     at = (at + 1) & (BIT(table->bits) - 1)) {
		uint32_t holder = table->slots[at];

		if (!holder && atomic_compare_exchange_strong(&table->slots[at], &holder, item + 1))
			return at;
		if (!is_equal(table, holder - 1, item))
			continue;
		while (holder > item + 1 &&
		       !atomic_compare_exchange_weak(&table->slots[at], &holder, item + 1))
			continue;
		return at;
	}
}

static void enter_range(void *context, size_t first, size_t end)
{
	const struct group_table *table = context;

	table->grouping->find_keys(table->grouping->context, first, end, table->keys);
	for (size_t i = first; i < end; i++) {
		const uint64_t soon = table->keys[MIN(i + FETCHED_AHEAD, end - 1)];

		prefetch((const void *)&table->slots[hash_to_place(soon, table->bits)]);
		table->slot_of[i] =
			table->keys[i] == NO_KEY ? NO_GROUP : (uint32_t)enter(table, (uint32_t)i);
	}
}

struct groups groups_find(unsigned jobs, const struct grouping *grouping)
{
	const size_t count = grouping->count;
	const int bits = 64 - __builtin_clzll(count + count / 3 + 1);

	/* Items and slots are numbered in 32 bits. */
	if (bits >= 32)
		out_of_memory();

	AUTO_FREE uint64_t *keys = xmalloc_dense(count * sizeof(*keys));
	AUTO_FREE _Atomic uint32_t *slots = xcalloc_dense(BIT(bits) * sizeof(*slots));
	struct groups groups = { xmalloc_dense(count * sizeof(uint32_t)),
				 xreallocarray(NULL, count, sizeof(uint32_t)) };

	parallel_for_ranges(jobs, count, enter_range,
			    &(struct group_table){ grouping, keys, groups.of_item, slots, bits });
	for (size_t i = 0; i < count; i++) {
		if (groups.of_item[i] == NO_GROUP)
			continue;

		const uint32_t first = slots[groups.of_item[i]] - 1;

		if (first == i)
			groups.firsts[groups.count] = first;
		groups.of_item[i] = first == i ? (uint32_t)groups.count++ : groups.of_item[first];
	}
	return groups;
}

void groups_deinit(struct groups *groups)
{
	free(groups->of_item);
	free(groups->firsts);
	*groups = (struct groups){ 0 };
}
