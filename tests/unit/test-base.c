/* The hash table, the cursor, ranges, sorting, number formatting and the pipeline. */
#include "tests/unit/unit.h"

#include "util/base/cursor.h"
#include "util/base/groups.h"
#include "util/base/parallel.h"
#include "util/base/pipeline.h"
#include "util/base/radix-sort.h"
#include "util/base/ranges.h"
#include "util/base/shared-table.h"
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

static void a_limit_on_memory_means_fewer_jobs(void **state UNUSED)
{
	assert_int_equal(parallel_jobs_within(64, SIZE_MAX), 64);
	assert_int_equal(parallel_jobs_within(64, 1024 * MIB), 4);
	assert_int_equal(parallel_jobs_within(3, 1024 * MIB), 3);
	assert_int_equal(parallel_jobs_within(64, 100 * MIB), 2);
	assert_int_equal(parallel_jobs_within(1, 100 * MIB), 1);
}

#define COUNTED_TO 1000

struct counting {
	int next, slots[8];
	atomic_int digesting, admitted; /* how many are at it, and the latest number */
	unsigned jobs;
};

static bool count_up(void *context, size_t slot)
{
	struct counting *counting = context;

	counting->slots[slot] = ++counting->next;
	return counting->next < COUNTED_TO;
}

static void negate(void *context, size_t slot)
{
	((struct counting *)context)->slots[slot] *= -1;
}

static bool admit_all_but_sevens(void *context, size_t slot)
{
	struct counting *counting = context;

	counting->admitted = -counting->slots[slot];
	return counting->slots[slot] % 7;
}

static void double_back(void *context, size_t slot, unsigned worker)
{
	struct counting *counting = context;

	counting->digesting++;
	sched_yield();
	counting->slots[slot] *= worker < counting->jobs ? -2 : 0;
	counting->digesting--;
}

static void pipeline_keeps_order(void **state UNUSED)
{
	for (unsigned jobs = 1; jobs <= 3; jobs++) {
		struct counting counting = { 0 };
		struct pipeline *pipeline =
			pipeline_start(jobs, ARRAY_SIZE(counting.slots),
				       &(struct pipeline_stages){ count_up }, &counting);
		int seen = 0;

		for (size_t slot; pipeline_next(pipeline, &slot);)
			assert_int_equal(counting.slots[slot], ++seen);
		assert_int_equal(seen, COUNTED_TO);
		pipeline_stop(pipeline);
	}
}

static void pipeline_stands_still_for_a_refused_slot(void **state UNUSED)
{
	const struct pipeline_stages stages = { count_up, negate, admit_all_but_sevens,
						double_back };

	for (unsigned jobs = 1; jobs <= 6; jobs++) {
		struct counting counting = { .jobs = jobs };
		struct pipeline *pipeline =
			pipeline_start(jobs, ARRAY_SIZE(counting.slots), &stages, &counting);
		int seen = 0;

		for (size_t slot; pipeline_next(pipeline, &slot);) {
			seen++;
			assert_int_equal(counting.slots[slot], seen % 7 ? 2 * seen : -seen);
			if (seen % 7)
				continue;
			sched_yield();
			assert_int_equal(counting.digesting, 0);
			assert_int_equal(counting.admitted, seen);
		}
		assert_int_equal(seen, COUNTED_TO);
		pipeline_stop(pipeline);
	}
}

#define SHARED_VALUES 5000
#define ADDERS 4

struct adding {
	struct shared_table table;
	uint64_t values[ADDERS][SHARED_VALUES];
	void *kept[ADDERS][SHARED_VALUES];
};

static bool has_same_value(const void *a, const void *b)
{
	return *(const uint64_t *)a == *(const uint64_t *)b;
}

/* Three values share each key. */
static void add_all_values(void *context, size_t adder)
{
	struct adding *adding = context;

	for (uint64_t i = 0; i < SHARED_VALUES; i++) {
		uint64_t *own = &adding->values[adder][i];

		*own = i;
		adding->kept[adder][i] =
			shared_table_find(&adding->table, i / 3, has_same_value, own)
				?: shared_table_add(&adding->table, i / 3, own, has_same_value);
	}
}

static void shared_table_gives_all_threads_one_item(void **state UNUSED)
{
	AUTO_FREE struct adding *adding = NEW(struct adding);

	parallel_for(ADDERS, ADDERS, add_all_values, adding);
	shared_table_trim(&adding->table);
	assert_int_equal(shared_table_count(&adding->table), SHARED_VALUES);
	for (uint64_t i = 0; i < SHARED_VALUES; i++) {
		const uint64_t *kept = shared_table_find(&adding->table, i / 3, has_same_value, &i);

		assert_int_equal(*kept, i);
		for (size_t adder = 0; adder < ADDERS; adder++)
			assert_ptr_equal(adding->kept[adder][i], kept);
	}
	shared_table_deinit(&adding->table);
}

#define KINDS 3000

/* Kind 0 is left out, and two kinds share each key. */
static void key_kinds(const void *kinds, size_t first, size_t end, uint64_t *keys)
{
	for (size_t i = first; i < end; i++)
		keys[i] = (((const uint32_t *)kinds)[i] + 1) / 2;
}

static bool have_same_kind(const void *kinds, size_t a, size_t b)
{
	return ((const uint32_t *)kinds)[a] == ((const uint32_t *)kinds)[b];
}

static void groups_are_numbered_by_their_first_items(void **state UNUSED)
{
	static const size_t counts[] = { 0, 1, 2, 3, 100, 30000 };
	unsigned seed = 1;

	for (size_t turn = 0; turn < 2 * ARRAY_SIZE(counts); turn++) {
		const size_t count = counts[turn / 2];
		AUTO_FREE uint32_t *kinds = xcalloc(count, sizeof(*kinds));
		uint32_t number_of[KINDS] = { 0 }, found = 0; /* from 1 */

		for (size_t i = 0; i < count; i++)
			kinds[i] = (uint32_t)rand_r(&seed) % KINDS;

		AUTO_GROUPS struct groups groups =
			groups_find(turn % 2 ? 4 : 1,
				    &(struct grouping){ count, key_kinds, have_same_kind, kinds });

		for (size_t i = 0; i < count; i++) {
			if (kinds[i] && !number_of[kinds[i]]) {
				assert_int_equal(groups.firsts[found], i);
				number_of[kinds[i]] = ++found;
			}
			assert_int_equal(groups.of_item[i],
					 kinds[i] ? number_of[kinds[i]] - 1 : NO_GROUP);
		}
		assert_int_equal(groups.count, found);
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
		cmocka_unit_test(a_limit_on_memory_means_fewer_jobs),
		cmocka_unit_test(pipeline_keeps_order),
		cmocka_unit_test(pipeline_stands_still_for_a_refused_slot),
		cmocka_unit_test(shared_table_gives_all_threads_one_item),
		cmocka_unit_test(groups_are_numbered_by_their_first_items),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
