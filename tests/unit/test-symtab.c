/* Finding the entries that hold an address, however they overlap. */
#include "tests/unit/unit.h"

#include "util/symbol/symtab.h"

#include <stdlib.h>

#define SPAN 600

static void assert_holders(const struct symtab *table, uint64_t address)
{
	const struct symtab_entry *found = symtab_first_at(table, address);

	for (size_t i = table->entries.count; i--;) {
		const struct symtab_entry *entry = &table->entries.items[i];

		if (address >= entry->start && address - entry->start < entry->size) {
			assert_ptr_equal(found, entry);
			found = symtab_next_at(table, found, address);
		}
	}
	assert_null(found);
}

static void assert_same_holders_around(const struct symtab *table, uint64_t address)
{
	struct vicinity around = { address, MAX(UINT64_MAX - address, 1) };

	assert_ptr_equal(symtab_narrow_vicinity(table, address, &around),
			 symtab_first_at(table, address));
	assert_true(around.after);

	const uint64_t first = address - around.before, last = address + around.after - 1;

	vector_for_each(entry, &table->entries) {
		const bool holds_all = entry->start <= first && last - entry->start < entry->size;
		const bool holds_none =
			entry->start > last ||
			(entry->start <= first && first - entry->start >= entry->size);

		assert_true(holds_all || holds_none);
	}
}

static void a_lone_entry_is_one_vicinity(void **state UNUSED)
{
	struct symtab table = { 0 };
	struct vicinity around = { 0x1000, 0x1000 };

	vector_push(&table.entries, (struct symtab_entry){ 0x1000, "f", 0x40 });
	symtab_finish(&table);
	assert_non_null(symtab_narrow_vicinity(&table, 0x1010, &around));
	assert_int_equal(around.before, 0x10);
	assert_int_equal(around.after, 0x30);
	symtab_deinit(&table);
}

static void holders_are_those_of_a_plain_search(void **state UNUSED)
{
	unsigned seed = 1;

	for (unsigned round = 0; round < 60; round++) {
		/* At the top, some entries end past the last address. */
		const uint64_t base = round % 2 ? UINT64_MAX - SPAN + 1 : 0x1000;
		struct symtab table = { 0 };

		for (unsigned i = 0; i < 5 * round; i++) {
			const uint64_t start = base + (unsigned)rand_r(&seed) % SPAN;
			const unsigned longest = rand_r(&seed) % 8 ? 8 : SPAN / (1 + round % 5);
			const uint32_t size = 1 + (unsigned)rand_r(&seed) % longest;

			vector_push(&table.entries, (struct symtab_entry){ start, "f", size });
		}
		symtab_finish(&table);
		for (uint64_t offset = 0; offset < SPAN; offset++) {
			assert_holders(&table, base + offset);
			assert_same_holders_around(&table, base + offset);
		}
		symtab_deinit(&table);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(holders_are_those_of_a_plain_search),
		cmocka_unit_test(a_lone_entry_is_one_vicinity),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
