#include "tests/unit/unit.h"
#include "util/record/kernel-maps.h"

static void expect_map(struct cursor *records, const char *name, uint64_t start, uint64_t length)
{
	assert_int_equal(cursor_u32(records), PERF_RECORD_MMAP);
	assert_int_equal(cursor_u16(records), PERF_RECORD_MISC_KERNEL);

	struct cursor body = cursor_split(records, cursor_u16(records) - RECORD_HEADER_SIZE);

	assert_int_equal(cursor_s32(&body), -1);
	assert_int_equal(cursor_s32(&body), 0);
	assert_int_equal(cursor_u64(&body), start);
	assert_int_equal(cursor_u64(&body), length);
	assert_int_equal(cursor_u64(&body), 0);
	assert_string_equal(cursor_string(&body), name);
}

static void modules_end_where_the_next_begins(void **state)
{
	AUTO_STRBUF struct strbuf out = { 0 };

	synthesize_modules(&(const struct synthesis){ .records = &out },
			   "kvm 65536 1 kvm_amd, Live 0xffffffffc0004000 (OE)\n"
			   "hidden 4096 0 - Live 0x0000000000000000\n"
			   "\n"
			   "nf_tables 20480 0 - Live 0xffffffffc0001000");

	struct cursor records = cursor_over(out.bytes, out.length, false);

	expect_map(&records, "[nf_tables]", 0xffffffffc0001000, 0x3000);
	expect_map(&records, "[kvm]", 0xffffffffc0004000, 65536);
	assert_int_equal(cursor_left(&records), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(modules_end_where_the_next_begins) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
