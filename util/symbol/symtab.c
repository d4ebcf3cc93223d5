#include "util/symbol/symtab.h"

#include "util/base/text.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES (1 << DIGIT_BITS)

void symtab_deinit(struct symtab *table)
{
	vector_deinit(&table->entries);
}

static void sort_by_digit(const struct symtab_entry *from, struct symtab_entry *to, size_t count,
			  unsigned shift)
{
	uint32_t places[DIGIT_VALUES + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[(from[i].start >> shift) % DIGIT_VALUES + 1]++;
	for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(from[i].start >> shift) % DIGIT_VALUES]++] = from[i];
}

/* A radix sort: aliases must keep their order, and qsort() would be most of a table's cost. */
static void sort_by_start(struct symtab *table)
{
	const size_t count = table->entries.count;
	struct symtab_entry *entries = table->entries.items;
	uint64_t varying = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying |= entries[i].start ^ entries[0].start;
		sorted &= entries[i - 1].start <= entries[i].start;
	}
	if (sorted)
		return;

	AUTO_FREE struct symtab_entry *spare = xreallocarray(NULL, count, sizeof(*spare));

	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if ((varying >> shift) % DIGIT_VALUES == 0)
			continue;
		sort_by_digit(entries, spare, count, shift);
		table->entries.items = spare;
		spare = entries;
		entries = table->entries.items;
	}
	table->entries.capacity = count;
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

static const struct symtab_entry *outer_of(const struct symtab_entry *entry)
{
	return entry->outer ? entry - entry->outer : NULL;
}

static const struct symtab_entry *holder_from(const struct symtab_entry *entry, uint64_t address)
{
	while (entry && address - entry->start >= entry->size)
		entry = outer_of(entry);
	return entry;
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
	sort_by_start(table);
	end_labels(table);
	drop_inner_labels(table);
	for (size_t i = 1; i < table->entries.count; i++) {
		struct symtab_entry *entry = &table->entries.items[i];
		const struct symtab_entry *outer = holder_from(entry - 1, entry->start);

		entry->outer = outer ? (uint32_t)(entry - outer) : 0;
	}
}

const struct symtab_entry *symtab_first_at(const struct symtab *table, uint64_t address)
{
	return holder_from(vector_floor(&table->entries, start, address), address);
}

const struct symtab_entry *symtab_next_at(const struct symtab_entry *entry, uint64_t address)
{
	return holder_from(outer_of(entry), address);
}

const struct symtab_entry *symtab_find_name(const struct symtab *table, const char *name)
{
	vector_for_each(entry, &table->entries) {
		if (text_equal(entry->name, name))
			return entry;
	}
	return NULL;
}
