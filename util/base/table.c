#include "util/base/table.h"

#include "util/base/alloc.h"

#define SMALLEST_CAPACITY 8

static size_t next_slot(const struct table *table, size_t at)
{
	return (at + 1) & (table->capacity - 1);
}

static void place(struct table *table, struct table_slot slot)
{
	size_t at = table_home(table, slot.key);

	while (table->slots[at].item)
		at = next_slot(table, at);
	table->slots[at] = slot;
}

static void grow(struct table *table)
{
	const struct table old = *table;

	table->capacity = MAX(2 * old.capacity, SMALLEST_CAPACITY);
	table->slots = xcalloc_dense(table->capacity * sizeof(*table->slots));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].item)
			place(table, old.slots[i]);
	}
	free(old.slots);
}

void table_add(struct table *table, uint64_t key, void *item)
{
	if (4 * (table->count + 1) > 3 * table->capacity)
		grow(table);
	place(table, (struct table_slot){ key, item });
	table->count++;
}

void table_remove(struct table *table, uint64_t key, const void *item)
{
	if (!table->count)
		return;

	size_t at = table_home(table, key);

	for (; table->slots[at].item != item || table->slots[at].key != key;
	     at = next_slot(table, at)) {
		if (!table->slots[at].item)
			return;
	}
	table->slots[at].item = NULL;
	table->count--;

	/* The hole would hide the rest of the cluster from look-ups. */
	for (at = next_slot(table, at); table->slots[at].item; at = next_slot(table, at)) {
		const struct table_slot moved = table->slots[at];

		table->slots[at].item = NULL;
		place(table, moved);
	}
}

void table_deinit(struct table *table)
{
	free(table->slots);
	*table = (struct table){ 0 };
}

void table_clear(struct table *table)
{
	if (table->count)
		memset(table->slots, 0, table->capacity * sizeof(*table->slots));
	table->count = 0;
}
