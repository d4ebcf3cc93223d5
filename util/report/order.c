/*
 * Comparing two entries follows pointers all over memory, and most entries tie on their numbers. So
 * the entries are sorted by one criterion at a time, each reduced to a number in a compact array.
 */
#include "util/report/order.h"

#include "util/base/parallel.h"
#include "util/base/radix-sort.h"

/* Fewer entries than this are simply compared. */
#define FEWEST_TO_RANK 16
#define DEEPEST_RANK 8

/* A sort key, a measure, or else the length of the longest call chain. */
struct criterion {
	const struct sort_key *key;
	enum measure measure;
	uint32_t member;
	bool longest_first;
};

struct criteria {
	VECTOR(struct criterion) list;
};

struct ranked_entry {
	uint64_t rank;
	struct hist_entry *entry;
};

/* The criteria that are left to decide. */
struct ordering {
	const struct criterion *next, *end;
	size_t depth; /* of the next one's rank */
};

static void add_measure(struct criteria *criteria, const struct report *report,
			const struct report_table *table, enum measure measure)
{
	const uint32_t wanted = report->layout->options.group_sort_index;
	const uint32_t first = wanted < table->metric_count ? wanted : 0;
	const bool caller_first = report->layout->call_graph.order == CALL_ORDER_CALLER;

	for (uint32_t i = 0; i < table->metric_count; i++)
		vector_push(&criteria->list,
			    (struct criterion){ .measure = measure,
						.member = i ? i - (i <= first) : first });
	/* A caller comes before a callee that has all of its samples. */
	if (measure == MEASURE_CHILDREN ||
	    (measure == MEASURE_CHILDREN_LATENCY && report->layout->options.by_latency))
		vector_push(&criteria->list, (struct criterion){ .longest_first = caller_first });
}

/* Lower comes first. Entries that a key gives one rank may still differ. */
static uint64_t rank_of(const struct criterion *criterion, const struct hist_entry *hist_entry,
			size_t depth)
{
	const struct report_entry *entry = report_entry_of(hist_entry);

	if (criterion->key)
		return sort_key_rank(criterion->key, &hist_entry->point, depth);
	if (criterion->measure != MEASURE_NONE)
		return ~measure_value(criterion->measure, report_weight(entry, criterion->member));
	return criterion->longest_first ? ~entry->longest_chain : entry->longest_chain;
}

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct hist_entry *a = *(struct hist_entry *const *)left;
	const struct hist_entry *b = *(struct hist_entry *const *)right;
	const struct ordering *ordering = context;
	int order = 0;

	for (const struct criterion *by = ordering->next; !order && by < ordering->end; by++)
		order = by->key ? sort_key_compare(by->key, &a->point, &b->point)
				: compare_u64(&(uint64_t){ rank_of(by, a, 0) },
					      &(uint64_t){ rank_of(by, b, 0) });
	return order;
}

static bool all_tie(const struct criterion *criterion, struct hist_entry *const *entries,
		    size_t count)
{
	for (size_t i = 1; criterion->key && i < count; i++) {
		if (sort_key_compare(criterion->key, &entries[0]->point,
				     &hist_entry_in_turn(entries, count, i)->point))
			return false;
	}
	return true;
}

struct ranking {
	const struct ordering *ordering;
	struct hist_entry **entries;
	struct ranked_entry *ranked;
};

static void rank_entries(void *context, size_t first, size_t end)
{
	const struct ranking *ranking = context;

	for (size_t i = first; i < end; i++)
		ranking->ranked[i] =
			(struct ranked_entry){ rank_of(ranking->ordering->next,
						       hist_entry_in_turn(ranking->entries, end, i),
						       ranking->ordering->depth),
					       ranking->entries[i] };
}

static void sort_by_rank(unsigned jobs, const struct ordering *ordering,
			 struct hist_entry **entries, struct ranked_entry *ranked, size_t count)
{
	parallel_for_ranges(jobs, count, rank_entries,
			    &(struct ranking){ ordering, entries, ranked });
	radix_sort(ranked, count, sizeof(*ranked));
	for (size_t i = 0; i < count; i++)
		entries[i] = ranked[i].entry;
}

/* Entries that are yet to be put in order among themselves. */
struct tie {
	size_t first, count;
	struct ordering ordering;
};

struct ties {
	VECTOR(struct tie) list;
};

static void break_tie(unsigned jobs, struct hist_entry **entries, struct ranked_entry *ranked,
		      struct tie tie, struct ties *ties)
{
	const struct ordering *ordering = &tie.ordering;

	entries += tie.first;
	if (tie.count < FEWEST_TO_RANK || ordering->next == ordering->end ||
	    ordering->depth > DEEPEST_RANK) {
		qsort_r(entries, tie.count, sizeof(struct hist_entry *), compare_entries,
			&tie.ordering);
		return;
	}
	sort_by_rank(jobs, ordering, entries, ranked, tie.count);
	for (size_t first = 0, end = 1; first < tie.count; first = end++) {
		struct ordering rest = { ordering->next + 1, ordering->end };

		while (end < tie.count && ranked[end].rank == ranked[first].rank)
			end++;
		if (!all_tie(ordering->next, entries + first, end - first))
			rest = (struct ordering){ ordering->next, ordering->end,
						  ordering->depth + 1 };
		if (end - first > 1)
			vector_push(&ties->list,
				    (struct tie){ tie.first + first, end - first, rest });
	}
}

static void sort_entries(unsigned jobs, struct hists *hists, const struct criteria *criteria)
{
	const struct criterion *first = criteria->list.items;
	const size_t count = hists->entries.count;
	AUTO_FREE struct ranked_entry *ranked = xreallocarray(NULL, count, sizeof(*ranked));
	AUTO_VECTOR struct ties ties = { 0 };

	if (count > 1)
		vector_push(&ties.list,
			    (struct tie){ 0, count, { first, first + criteria->list.count } });
	while (ties.list.count)
		break_tie(jobs, hists->entries.items, ranked, ties.list.items[--ties.list.count],
			  &ties);
}

static void sort_level(const struct report *report, const struct report_table *table,
		       struct hists *hists, unsigned level)
{
	AUTO_VECTOR struct criteria criteria = { 0 };

	vector_for_each(column, &table->order.list) {
		if (!column->key)
			add_measure(&criteria, report, table, column->measure);
		else if (column->level == level)
			vector_push(&criteria.list, (struct criterion){ .key = column->key });
	}
	sort_entries(report->profile->session->options.jobs, hists, &criteria);
	if (level + 1 == report->layout->levels)
		return;
	vector_for_each(entry, &hists->entries)
		sort_level(report, table, report_entry_of(*entry)->below, level + 1);
}

void report_sort_table(const struct report *report, struct report_table *table)
{
	sort_level(report, table, &table->hists, 0);
}
