#include "util/hist/hists.h"

void hists_init(struct hists *hists, const struct sort_key *const *keys, size_t key_count,
		const struct hist_entry_ops *ops, void *context)
{
	*hists = (struct hists){
		.keys = keys,
		.key_count = key_count,
		.ops = ops,
		.context = context,
	};
}

void hists_deinit(struct hists *hists)
{
	vector_for_each(entry, &hists->entries) {
		if (hists->ops->free)
			hists->ops->free(hists->context, *entry);
	}
	vector_deinit(&hists->entries);
	table_deinit(&hists->by_hash);
}

int hists_compare(const struct hists *hists, const struct hist_point *a, const struct hist_point *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < hists->key_count; i++)
		order = sort_key_compare(hists->keys[i], a, b);
	return order;
}

struct entry_search {
	const struct hists *hists;
	const struct hist_point *point;
};

static bool entry_matches(const void *item, const void *wanted)
{
	const struct hist_entry *entry = item;
	const struct entry_search *search = wanted;

	return !hists_compare(search->hists, &entry->point, search->point);
}

struct hist_entry *hists_append(struct hists *hists, const struct hist_point *point)
{
	struct hist_entry *entry = hists->ops->new (hists->context, point);

	entry->index = (uint32_t)hists->entries.count;
	vector_push(&hists->entries, entry);
	return entry;
}

struct hist_entry *hists_entry_for(struct hists *hists, const struct hist_point *point)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < hists->key_count; i++)
		hash = hash_pair(hash, hists->keys[i]->hash(hists->keys[i], point));

	struct hist_entry *entry = table_find(&hists->by_hash, hash, entry_matches,
					      &(struct entry_search){ hists, point });

	if (!entry) {
		entry = hists_append(hists, point);
		table_add(&hists->by_hash, hash, entry);
	}
	return entry;
}

struct entry_order {
	const struct hists *hists;
	int (*compare)(const void *context, const struct hist_entry *a, const struct hist_entry *b);
	const void *context;
};

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct hist_entry *a = *(struct hist_entry *const *)left;
	const struct hist_entry *b = *(struct hist_entry *const *)right;
	const struct entry_order *ordering = context;
	const int order = ordering->compare ? ordering->compare(ordering->context, a, b) : 0;

	return order ? order : hists_compare(ordering->hists, &a->point, &b->point);
}

void hists_sort(struct hists *hists,
		int (*compare)(const void *context, const struct hist_entry *a,
			       const struct hist_entry *b),
		const void *context)
{
	if (hists->entries.count > 1)
		qsort_r(hists->entries.items, hists->entries.count, sizeof(struct hist_entry *),
			compare_entries, &(struct entry_order){ hists, compare, context });
}

void sort_key_add_text(const struct sort_key *key, const struct hist_entry *entry,
		       struct strbuf *out)
{
	if (key->type == KEY_TOTAL)
		strbuf_add_unsigned(out, key->hash(key, &entry->point) * entry->weight.samples, 0);
	else
		key->format(key, &entry->point, out);
}
