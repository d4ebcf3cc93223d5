/* Maps against a plain model, and the string pool. */
#include "tests/unit/unit.h"

#include "util/machine/maps.h"
#include "util/machine/string-pool.h"

#define ADDRESSES 200

/* `offsets` has each address's dso address, or 0 where nothing is mapped. */
static void assert_maps_equal(const struct maps *maps, const uint64_t *offsets)
{
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const struct map *map = maps_find(maps, address);

		assert_int_equal(map ? map_dso_address(map, address) : 0, offsets[address]);
	}
}

static void the_newest_map_wins_and_a_copy_stays(void **state UNUSED)
{
	uint64_t offsets[ADDRESSES] = { 0 }, copied_offsets[ADDRESSES];
	struct map_store store = { 0 };
	struct maps maps = { 0 }, copy = { 0 };
	unsigned seed = 2;

	for (uint64_t step = 1; step < 300; step++) {
		const uint64_t start = (uint64_t)rand_r(&seed) % (ADDRESSES - 40);
		const struct map map = { start, start + (uint64_t)rand_r(&seed) % 40, step * 1000 };
		const bool removes = step % 5 == 0;

		maps_copy(&copy, &maps);
		memcpy(copied_offsets, offsets, sizeof(offsets));
		if (removes)
			maps_remove(&maps, &store, map.start, map.end);
		else
			maps_insert(&maps, &store, &map);
		for (uint64_t address = map.start; address < map.end; address++)
			offsets[address] = removes ? 0 : map_dso_address(&map, address);
		assert_maps_equal(&maps, offsets);
		assert_maps_equal(&copy, copied_offsets);
	}
	maps_deinit(&maps);
	maps_deinit(&copy);
	arena_deinit(&store.arena);
}

static void equal_strings_are_one_until_the_last_is_put(void **state UNUSED)
{
	struct string_pool pool = { 0 };
	const char *first = string_pool_get(&pool, "worker");

	assert_ptr_equal(string_pool_get(&pool, (char[]){ "worker" }), first);
	string_pool_put(&pool, first);
	assert_string_equal(first, "worker");
	string_pool_put(&pool, first);
	assert_true(RB_EMPTY(&pool.tree));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_newest_map_wins_and_a_copy_stays),
		cmocka_unit_test(equal_strings_are_one_until_the_last_is_put),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
