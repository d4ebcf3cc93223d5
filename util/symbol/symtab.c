#include "util/symbol/symtab.h"

#include "util/base/radix-sort.h"
#include "util/base/text.h"

#define LONGEST_BLOCK ((size_t)1 << 27) /* what `farthest` can span */
#define MOST_ENDS_SOUGHT 64

void symtab_deinit(struct symtab *table)
{
	vector_deinit(&table->entries);
}

static void end_labels(struct symtab *table)
{
	struct symtab_entry *entries = table->entries.items;
	uint64_t next_start = UINT64_MAX;

	for (size_t i = table->entries.count; i-- > 0;) {
		if (entries[i].is_label)
			entries[i].size = MIN(entries[i].size, next_start - entries[i].start);
		if (i && entries[i - 1].start != entries[i].start)
			next_start = entries[i].start;
	}
}

/*
 * As in a Fenwick tree, the nth entry ends a block as long as the lowest set bit of n. A search
 * skips the blocks that end before its address, and so stays quick however deeply entries nest.
 */
static size_t block_length(size_t n)
{
	return MIN(n & -n, LONGEST_BLOCK);
}

static bool holds(const struct symtab_entry *entry, uint64_t address)
{
	return address - entry->start < entry->size;
}

/* For an `a` that starts no later than `b`. An end may lie past the last address. */
static bool ends_later(const struct symtab_entry *a, const struct symtab_entry *b)
{
	return holds(a, b->start) && a->size - (b->start - a->start) > b->size;
}

static void index_blocks(struct symtab *table)
{
	const struct symtab_entry *longest = table->entries.items;

	for (size_t n = 1; n <= table->entries.count; n++) {
		struct symtab_entry *entry = &table->entries.items[n - 1];
		const struct symtab_entry *farthest = entry;

		entry->is_covered = n > 1 && holds(longest, entry->start);
		if (!ends_later(longest, entry))
			longest = entry;
		for (size_t back = 1; entry->is_covered && back < block_length(n); back *= 2) {
			const struct symtab_entry *other = entry - back - (entry - back)->farthest;

			if (ends_later(other, farthest))
				farthest = other;
		}
		entry->farthest = (uint32_t)(entry - farthest);
	}
}

/* Among the first `n` entries, none of which starts after the address. */
static const struct symtab_entry *last_holder(const struct symtab *table, size_t n,
					      uint64_t address)
{
	while (n) {
		const struct symtab_entry *entry = &table->entries.items[n - 1];

		if (holds(entry, address))
			return entry;
		if (!entry->is_covered)
			break;
		n -= holds(entry - entry->farthest, address) ? 1 : block_length(n);
	}
	return NULL;
}

/* A label in a function that has a size is a part of it, and must not reach the gap after it. */
static void drop_inner_labels(struct symtab *table)
{
	uint64_t covered_to = 0;

	for (size_t first = 0, end; first < table->entries.count; first = end) {
		struct symtab_entry *entries = table->entries.items;
		const uint64_t start = entries[first].start;

		for (end = first; end < table->entries.count && entries[end].start == start;
		     end++) {
			if (!entries[end].is_label)
				covered_to = MAX(covered_to, start + entries[end].size);
		}
		for (size_t i = first; start < covered_to && i < end; i++) {
			if (entries[i].is_label)
				entries[i].size = 0;
		}
	}
}

void symtab_finish(struct symtab *table)
{
	vector_radix_sort(&table->entries); /* aliases keep their order */
	end_labels(table);
	drop_inner_labels(table);
	index_blocks(table);
}

const struct symtab_entry *symtab_first_at(const struct symtab *table, uint64_t address)
{
	const struct symtab_entry *floor = vector_floor(&table->entries, start, address);

	return floor ? last_holder(table, (size_t)(floor - table->entries.items) + 1, address)
		     : NULL;
}

const struct symtab_entry *symtab_next_at(const struct symtab *table,
					  const struct symtab_entry *entry, uint64_t address)
{
	return entry->is_covered
		       ? last_holder(table, (size_t)(entry - table->entries.items), address)
		       : NULL;
}

const struct symtab_entry *symtab_narrow_vicinity(const struct symtab *table, uint64_t address,
						  struct vicinity *vicinity)
{
	const struct symtab_entry *floor = vector_floor(&table->entries, start, address);
	const size_t below = floor ? (size_t)(floor - table->entries.items) + 1 : 0;

	if (below < table->entries.count)
		vicinity_cut(vicinity, address, table->entries.items[below].start);
	if (!floor)
		return NULL;
	vicinity_cut(vicinity, address, floor->start);

	/* Only those that hold the first of these starts can end between the two. */
	const struct symtab_entry *holder = last_holder(table, below, floor->start);

	for (int i = 0; holder && i < MOST_ENDS_SOUGHT; i++) {
		vicinity_cut(vicinity, address, holder->start + holder->size);
		holder = symtab_next_at(table, holder, floor->start);
	}
	if (holder)
		*vicinity = (struct vicinity){ 0, 1 };
	return last_holder(table, below, address);
}

const struct symtab_entry *symtab_find_name(const struct symtab *table, const char *name)
{
	vector_for_each(entry, &table->entries) {
		if (text_equal(entry->name, name))
			return entry;
	}
	return NULL;
}
