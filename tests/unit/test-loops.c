/* Loop removal in branch stacks. A letter is a branch of 10 cycles, and a digit its iterations. */
#include "tests/unit/unit.h"

#include "util/callchain/branch-history.h"

static void assert_folds(const char *letters, const char *expected, uint64_t loop_cycles)
{
	AUTO_STRBUF struct strbuf folded = { 0 };
	struct folded_branch branches[MOST_BRANCHES];
	size_t count = 0;

	for (; letters[count]; count++)
		branches[count] = (struct folded_branch){ (uint64_t)letters[count], 0, 10 << 4 };
	count = branches_remove_loops(branches, count);
	for (size_t i = 0; i < count; i++) {
		strbuf_add_char(&folded, (char)branches[i].from);
		if (branches[i].loops_removed)
			strbuf_add_unsigned(&folded, branches[i].loops_removed, 0);
		loop_cycles -= branches[i].loop_cycles;
	}
	assert_string_equal(strbuf_text(&folded), expected);
	assert_int_equal(loop_cycles, 0);
}

static void branches_without_loops_stay(void **state UNUSED)
{
	assert_folds("", "", 0);
	assert_folds("abcd", "abcd", 0);
	assert_folds("abcabd", "abcabd", 0);
}

static void a_body_seen_n_times_leaves_one_copy(void **state UNUSED)
{
	assert_folds("aaaaz", "az3", 30);
	assert_folds("xabababz", "xabz2", 40);
}

static void adjacent_loops_count_apart(void **state UNUSED)
{
	assert_folds("aaabcbcbcbcz", "ab2cz3", 80);
}

static void inner_loops_go_first(void **state UNUSED)
{
	assert_folds("abbbcabbbcabbbcz", "abc2z2", 120);
	assert_folds("abbbbabbbbabbbbz", "ab3z2", 130);
	assert_folds("abbbbabbbbabbbb", "a2b3", 130);
	assert_folds("abbcabbbbcz", "abc1z1", 70);
}

static void a_loop_may_reach_the_end(void **state UNUSED)
{
	assert_folds("ababab", "ab2", 40);
	assert_folds("abcabcab", "abc1", 30);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(branches_without_loops_stay),
		cmocka_unit_test(a_body_seen_n_times_leaves_one_copy),
		cmocka_unit_test(adjacent_loops_count_apart),
		cmocka_unit_test(inner_loops_go_first),
		cmocka_unit_test(a_loop_may_reach_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
