/* Grouping and ordering by sort keys. */
#include "tests/unit/unit.h"

#include "util/hist/hists.h"

struct counted_entry {
	int additions;
	struct hist_entry hist;
	struct sample_facts facts;
};

static struct hist_entry *new_entry(void *alive, const struct hist_point *point)
{
	struct counted_entry *entry = NEW(struct counted_entry);

	++*(int *)alive;
	entry->facts = *point->facts;
	entry->hist.point = *point;
	entry->hist.point.facts = &entry->facts;
	return &entry->hist;
}

static void free_entry(void *alive, struct hist_entry *entry)
{
	--*(int *)alive;
	free(CONTAINER_OF(entry, struct counted_entry, hist));
}

static const struct hist_entry_ops ops = { new_entry, free_entry };

static void add(struct hists *hists, const struct comm *comm, int32_t cpu, uint64_t period)
{
	const struct sample_facts facts = { .cpu = cpu, .weight = period };
	struct hist_entry *entry =
		hists_entry_for(hists, &(struct hist_point){ .comm = comm, .facts = &facts });

	entry->weight.period += period;
	CONTAINER_OF(entry, struct counted_entry, hist)->additions++;
}

static int heaviest_first(const void *context UNUSED, const struct hist_entry *a,
			  const struct hist_entry *b)
{
	return COMPARE(b->weight.period, a->weight.period);
}

static void assert_entries(const struct hists *hists, const char *expected)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	vector_for_each(entry, &hists->entries) {
		for (size_t i = 0; i < hists->key_count; i++)
			sort_key_add_text(hists->keys[i], *entry, &text);
		strbuf_addf(&text, "=%" PRIu64 "/%d ", (*entry)->weight.period,
			    CONTAINER_OF(*entry, struct counted_entry, hist)->additions);
	}
	assert_string_equal(strbuf_text(&text), expected);
}

static void only_the_keys_tell_entries_apart_and_break_ties(void **state UNUSED)
{
	const struct sort_key *keys[] = { sort_key_find("comm"), sort_key_find("cpu") };
	const struct comm zsh = { .text = "zsh" }, awk = { .text = "awk" };
	struct hists hists;
	int alive = 0;

	hists_init(&hists, keys, ARRAY_SIZE(keys), &ops, &alive);
	add(&hists, &zsh, 1, 2);
	add(&hists, &awk, 10, 5);
	add(&hists, &zsh, 1, 3);
	add(&hists, &awk, 2, 5);
	add(&hists, &zsh, 0, 7);
	assert_entries(&hists, "zsh001=5/2 awk010=5/1 awk002=5/1 zsh000=7/1 ");
	hists_sort(&hists, NULL, NULL);
	assert_entries(&hists, "awk002=5/1 awk010=5/1 zsh000=7/1 zsh001=5/2 ");
	hists_sort(&hists, heaviest_first, NULL);
	assert_entries(&hists, "zsh000=7/1 awk002=5/1 awk010=5/1 zsh001=5/2 ");
	assert_int_equal(alive, 4);
	hists_deinit(&hists);
	assert_int_equal(alive, 0);
}

static void a_key_is_found_by_the_start_of_its_name(void **state UNUSED)
{
	assert_string_equal(sort_key_find("sym")->name, "symbol");
	assert_null(sort_key_find("symbolic"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_keys_tell_entries_apart_and_break_ties),
		cmocka_unit_test(a_key_is_found_by_the_start_of_its_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
