#include "util/record/hit-pages.h"

#define PAGE_BITS 12

static void add_address(struct hit_pages *pages, uint64_t address)
{
	if (!table_get(&pages->fresh, address >> PAGE_BITS))
		table_add(&pages->fresh, address >> PAGE_BITS, pages);
}

void hit_pages_add(struct hit_pages *pages, const struct sample *sample)
{
	add_address(pages, sample->ip);
	for (size_t i = 0; i < sample->callchain_length; i++) {
		if (!callchain_value_is_marker(sample->callchain[i]))
			add_address(pages, sample->callchain[i]);
	}
	for (size_t i = 0; i < sample->branches.count; i++) {
		add_address(pages, sample->branches.entries[i].from);
		add_address(pages, sample->branches.entries[i].to);
	}
}

void hit_pages_turn(struct hit_pages *pages)
{
	const __auto_type oldest = pages->sorted[1];
	__auto_type newest = &pages->sorted[0];

	pages->sorted[1] = *newest;
	*newest = oldest;
	newest->count = 0;
	for (size_t i = 0; i < pages->fresh.capacity; i++) {
		if (pages->fresh.slots[i].item)
			vector_push(newest, pages->fresh.slots[i].key);
	}
	vector_sort(newest, compare_u64);
	table_clear(&pages->fresh);
}

bool hit_pages_touch(const struct hit_pages *pages, uint64_t start, uint64_t end)
{
	for (size_t i = 0; i < ARRAY_SIZE(pages->sorted); i++) {
		const uint64_t *sorted = pages->sorted[i].items;
		const size_t below = count_at_most(sorted, pages->sorted[i].count, sizeof(*sorted),
						   0, (end - 1) >> PAGE_BITS);

		if (below && sorted[below - 1] >= start >> PAGE_BITS)
			return true;
	}
	return false;
}

void hit_pages_deinit(struct hit_pages *pages)
{
	table_deinit(&pages->fresh);
	for (size_t i = 0; i < ARRAY_SIZE(pages->sorted); i++)
		vector_deinit(&pages->sorted[i]);
}
