/* A profile broken down by a layout: sorted entries for each metric. Make as many as you like. */
#pragma once

#include "util/report/classifier.h"

/* Every hist_entry of a report is one of these. */
struct report_entry {
	struct hist_entry hist;
	struct hist_weight *members; /* in a group: for each metric after the leader; else NULL */

	/* In a hierarchy. */
	unsigned level;
	struct report_entry *above;
	struct hists *below; /* NULL in the last level */

	uint32_t longest_chain, last_bundle;
	VECTOR(struct entry_use) uses; /* in the builder's arena, so only add_use() may grow it */
};

static inline struct report_entry *report_entry_of(const struct hist_entry *entry)
{
	return CONTAINER_OF(entry, struct report_entry, hist);
}

static inline const struct report_entry *report_entry_in_turn(const struct hists *hists,
							      size_t index)
{
	return report_entry_of(
		hist_entry_in_turn(hists->entries.items, hists->entries.count, index));
}

/* The entries of one metric, or of one group. */
struct report_table {
	const struct metric *metric;
	uint32_t metric_count;	    /* above 1 for a group, whose metrics are consecutive */
	uint64_t total_mean_cycles; /* of basic blocks */
	uint64_t *totals;	    /* for each metric: the period that is 100% */
	uint64_t *latency_totals;   /* likewise */
	uint64_t samples, period;   /* for the title, over all its metrics */
	bool has_samples, has_stacks;
	struct typing typing;	   /* if the rows have data types */
	struct memory_sums memory; /* of all entries, if the layout sums them */
	struct hists hists;	   /* sorted; the top level of a hierarchy */

	struct hist_columns columns, order; /* the layout's, without those that it has no use for */
	struct sort_keys keys;
};

struct report {
	const struct profile *profile;
	const struct layout *layout;
	bool has_latency;		      /* its columns are worth showing */
	struct selection selection;	      /* the layout's, zoomed */
	VECTOR(struct report_table *) tables; /* those with samples, in the order of the metrics */

	VECTOR(struct report_table *) all_tables;
	struct report_builder *builder;
	struct arena arena;
};

/* The profile has what the layout needs, and both outlive the report. `zoom` may be NULL. */
MUST_CHECK struct error *report_create(const struct profile *profile, const struct layout *layout,
				       const struct zoom *zoom, struct report **report);
void report_destroy(struct report *report);
DEFINE_CLEANUP(struct report, report_destroy)

/* Warns if the filters have left no entry to show. */
void report_note_no_match(const struct report *report);

/* `member` counts a group's metrics from 0. */
static inline const struct hist_weight *report_weight(const struct report_entry *entry,
						      uint32_t member)
{
	return member ? &entry->members[member - 1] : &entry->hist.weight;
}

/* A measure whose form is FORM_PERCENT. */
double report_percent(const struct report_table *table, const struct report_entry *entry,
		      enum measure measure, uint32_t member);

/* The name that a filter leaves as a key's only value, which then needs no column; else NULL. */
const char *report_only_value(const struct report *report, const struct sort_key *key);

/* How many of the table's entries, from the first, are within --entries. */
static inline size_t report_entry_count(const struct report *report,
					const struct report_table *table)
{
	return MIN(table->hists.entries.count, report->layout->options.most_entries ?: SIZE_MAX);
}

/* Whether the entry reaches --percent-limit and --count-filter. */
bool report_shows(const struct report *report, const struct report_table *table,
		  const struct report_entry *entry);

/* False if none of the entry's calls can reach the threshold, so that no tree is worth making. */
bool report_has_call_graph(const struct report *report, const struct report_table *table,
			   const struct report_entry *entry);

/* Fills an empty tree with the entry's calls, in the layout's order. */
void report_fill_tree(const struct report *report, const struct report_entry *entry,
		      struct call_tree *tree);

/*
 * Calls visit() for each row of the profile that counts in the entry. `is_self` is false for a row
 * that only counts among its children. It takes one pass over the rows.
 */
void report_for_each_row(const struct report *report, const struct report_entry *entry,
			 void (*visit)(void *context, const struct profile_row *row, bool is_self),
			 void *context);
