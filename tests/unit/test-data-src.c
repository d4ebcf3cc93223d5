#include "tests/unit/unit.h"

#include "util/data/data-src.h"

static void assert_text(void (*add)(struct strbuf *out, uint64_t word), uint64_t word,
			const char *expected)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	add(&text, word);
	assert_string_equal(strbuf_text(&text), expected);
}

static void shows_whole_words_as_perf_does(void **state)
{
	assert_text(data_src_add_all, 0, "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A");
	assert_text(data_src_add_all, 0x10668800842,
		    "|OP LOAD|LVL L3 hit|SNP HitM|TLB L1 or L2 hit|LCK No|BLK  N/A");
	assert_text(data_src_add_all, 0x1e05080144,
		    "|OP STORE|LVL L1 hit|SNP N/A|TLB N/A|LCK N/A|BLK  N/A");
}

static void shows_levels(void **state)
{
	assert_text(data_src_add_mem, 0x180, "L1 miss");
	assert_text(data_src_add_mem, 0x3a00000040, "Remote RAM hit");
	assert_text(data_src_add_mem, 0x103600008040, "Remote node, same socket Any cache hit");
	assert_text(data_src_add_mem, 0x3600088042, "Remote Any cache hit");
	assert_text(data_src_add_mem, 0x88842, "L3 or Remote Cache (1 hop) hit");
	assert_text(data_src_add_mem, 0x1e00080024, "N/A");
	assert_text(data_src_add_mem, 0xa00000040, "L2 MHB hit");
	assert_text(data_src_add_mem, 0x380600000040, "L3 hit");
}

static void shows_regions(void **state)
{
	assert_text(data_src_add_all, UINT64_C(5) << 46,
		    "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A|REGION Other shared cache");
	assert_text(data_src_add_all, UINT64_C(15) << 46,
		    "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A|REGION Memory 7");
	assert_text(data_src_add_all, UINT64_C(31) << 46,
		    "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A|REGION Unknown (31)");
}

static void shows_flags(void **state)
{
	assert_text(data_src_add_snoop, 0xc000200000, "Hit or Fwd or Peer");
	assert_text(data_src_add_tlb, 0x1f0000000, "L1 or L2 or Walker or Fault miss");
	assert_text(data_src_add_locked, 0x2000000, "Yes");
	assert_text(data_src_add_blocked, 0x60000000000, " Data Addr");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shows_whole_words_as_perf_does),
		cmocka_unit_test(shows_levels),
		cmocka_unit_test(shows_regions),
		cmocka_unit_test(shows_flags),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
