#include "tests/unit/unit.h"
#include "util/record/kernel-maps.h"

static void expect_module(const struct loaded_module *module, const char *name, uint64_t start,
			  uint64_t size)
{
	assert_string_equal(module->name, name);
	assert_int_equal(module->start, start);
	assert_int_equal(module->size, size);
}

static void modules_end_where_the_next_begins(void **state)
{
	CLEANUP(loaded_modules_deinit) struct loaded_modules modules = { 0 };

	loaded_modules_parse(&modules, "kvm 65536 1 kvm_amd, Live 0xffffffffc0004000 (OE)\n"
				       "hidden 4096 0 - Live 0x0000000000000000\n"
				       "\n"
				       "nf_tables 20480 0 - Live 0xffffffffc0001000");
	assert_int_equal(modules.list.count, 2);
	expect_module(&modules.list.items[0], "[nf_tables]", 0xffffffffc0001000, 0x3000);
	expect_module(&modules.list.items[1], "[kvm]", 0xffffffffc0004000, 65536);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(modules_end_where_the_next_begins) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
