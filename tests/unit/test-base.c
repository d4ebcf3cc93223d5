/* The hash table, the cursor, ranges, sorting, number formatting and the pipeline. */
#include "tests/unit/unit.h"

#include "util/base/cursor.h"
#include "util/base/parallel.h"
#include "util/base/radix-sort.h"
#include "util/base/ranges.h"
#include "util/base/table.h"
#include "util/base/text.h"

#include <stdlib.h>

static void table_agrees_with_an_array(void **state UNUSED)
{
	enum {
		KEYS = 300
	};
	bool present[KEYS] = { false };
	struct table table = { 0 };
	unsigned seed = 1;

	for (int step = 0; step < 20000; step++) {
		const size_t key = (size_t)rand_r(&seed) % KEYS;

		assert_ptr_equal(table_get(&table, key), present[key] ? &present[key] : NULL);
		if (present[key])
			table_remove(&table, key, &present[key]);
		else
			table_add(&table, key, &present[key]);
		present[key] = !present[key];
	}
	table_deinit(&table);
}

static void merged_ranges_hold_each_number_once(void **state UNUSED)
{
	CLEANUP(ranges_deinit) struct ranges ranges = { 0 };
	const struct range expected[] = { { 1, 9 }, { 10, 10 }, { 12, 20 } };

	assert_null(ranges_parse(&ranges, "12-20,4-9,10,13-14,1-4,20", UINT64_MAX));
	ranges_merge(&ranges);
	assert_int_equal(ranges.list.count, ARRAY_SIZE(expected));
	assert_memory_equal(ranges.list.items, expected, sizeof(expected));
}

static void cursor_stays_overrun(void **state UNUSED)
{
	struct cursor cursor = cursor_over("\1\2\3\4\5\6", 6, true);

	assert_int_equal(cursor_u32(&cursor), 0x01020304);
	assert_int_equal(cursor_count(&cursor, UINT64_MAX / 2 + 2, 2), 0);
	assert_int_equal(cursor_u8(&cursor), 0);
	assert_string_equal(cursor_string(&cursor), "");
	assert_true(cursor.overrun);
}

static void numbers_are_as_printf_writes_them(void **state UNUSED)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	strbuf_add_signed(&text, INT64_MIN, 0);
	strbuf_add_hex(&text, 0xbeef, 6);
	strbuf_add_decimal(&text, 5, 3, 7);
	strbuf_add_unsigned(&text, 7, -3);
	strbuf_add_zero_padded(&text, 42, 4);
	assert_string_equal(strbuf_text(&text), "-9223372036854775808  beef  0.0057  0042");
}

static void durations_read_and_print(void **state UNUSED)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	uint64_t duration;

	assert_true(text_to_duration("0.9996ms", NS_PER_S, &duration));
	assert_int_equal(duration, 999600);
	strbuf_add_duration(&text, duration);
	assert_string_equal(strbuf_text(&text), "1.00 ms");
	assert_false(text_to_duration("-1s", NS_PER_S, &duration));
	assert_false(text_to_duration("3 weeks", NS_PER_S, &duration));
}

struct numbered {
	uint64_t key, place;
};

static int compare_numbered(const void *left, const void *right)
{
	const struct numbered *a = left, *b = right;

	return COMPARE(a->key, b->key) ?: COMPARE(a->place, b->place);
}

static void radix_sort_is_a_stable_sort(void **state UNUSED)
{
	static const uint64_t masks[] = { 0, 7, 0xf00f00, UINT64_C(0xc000000000000001),
					  UINT64_MAX };
	unsigned seed = 1;

	for (size_t turn = 0; turn < 60; turn++) {
		const size_t count = turn < 40 ? turn : (size_t)rand_r(&seed) % 3000;
		AUTO_FREE struct numbered *items = xcalloc(count, sizeof(*items));

		for (size_t i = 0; i < count; i++)
			items[i] = (struct numbered){
				hash_pair(turn, i) & masks[turn % ARRAY_SIZE(masks)], i
			};

		AUTO_FREE struct numbered *expected = xmemdup(items, count * sizeof(*items));

		qsort(expected, count, sizeof(*expected), compare_numbered);
		radix_sort(items, count, sizeof(*items));
		assert_memory_equal(items, expected, count * sizeof(*items));
	}
}

struct counting {
	int next, slots[8];
};

static bool count_to_1000(void *context, size_t slot)
{
	struct counting *counting = context;

	counting->slots[slot] = ++counting->next;
	return counting->next < 1000;
}

static void negate(void *context, size_t slot)
{
	((struct counting *)context)->slots[slot] *= -1;
}

static void pipeline_keeps_order(void **state UNUSED)
{
	for (unsigned turn = 0; turn < 10; turn++) {
		const unsigned jobs = 1 + turn / 2;
		const bool refines = turn % 2;
		struct counting counting = { 0 };
		struct pipeline *pipeline =
			pipeline_start(jobs, ARRAY_SIZE(counting.slots), count_to_1000,
				       refines ? negate : NULL, &counting);
		int seen = 0;

		for (size_t slot; pipeline_next(pipeline, &slot);)
			assert_int_equal(counting.slots[slot], (refines ? -1 : 1) * ++seen);
		assert_int_equal(seen, 1000);
		pipeline_stop(pipeline);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(table_agrees_with_an_array),
		cmocka_unit_test(merged_ranges_hold_each_number_once),
		cmocka_unit_test(cursor_stays_overrun),
		cmocka_unit_test(numbers_are_as_printf_writes_them),
		cmocka_unit_test(durations_read_and_print),
		cmocka_unit_test(radix_sort_is_a_stable_sort),
		cmocka_unit_test(pipeline_keeps_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
