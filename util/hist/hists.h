/* A histogram: one entry for each distinct value of its sort keys. */
#pragma once

#include "util/hist/memory-sums.h"
#include "util/hist/sort-key.h"

struct hist_weight {
	uint64_t period, samples;
	uint64_t children; /* the period of the samples in it or in anything that it calls */
	uint64_t user_period, kernel_period;
	uint64_t latency, children_latency; /* see profile_row_latency() */
	struct memory_sums *memory;	    /* NULL unless a column needs them */
};

struct hist_entry {
	struct hist_point point; /* the first that fell into it */
	uint32_t index;		 /* from 0, in order of creation */
	struct hist_weight weight;
};

/* Lets an analysis embed the entry in a type of its own. */
struct hist_entry_ops {
	/*
	 * Returns a zeroed entry with its `point` set. The point's facts must last as long as the
	 * entry: point it at a copy if need be.
	 */
	struct hist_entry *(*new)(void *context, const struct hist_point *point);
	void (*free)(void *context, struct hist_entry *entry); /* may be NULL */
};

struct hists {
	const struct sort_key *const *keys;
	size_t key_count;
	const struct hist_entry_ops *ops;
	void *context;

	VECTOR(struct hist_entry *)
	entries; /* in order of creation, until their owner sorts them */
	struct table by_hash;
};

/* Allocates nothing, so nested hists are cheap. `keys` outlives it. */
void hists_init(struct hists *hists, const struct sort_key *const *keys, size_t key_count,
		const struct hist_entry_ops *ops, void *context);
void hists_deinit(struct hists *hists);

/* The point's entry, made if need be. The caller adds the weight. */
struct hist_entry *hists_entry_for(struct hists *hists, const struct hist_point *point);

/* In its place, for an owner that knows each point to be unlike all others. */
struct hist_entry *hists_append(struct hists *hists, const struct hist_point *point);

/* By the sort keys, in their order. */
int hists_compare(const struct hists *hists, const struct hist_point *a,
		  const struct hist_point *b);

/* Sorts `entries` by compare(), which may be NULL, and then by the sort keys. */
void hists_sort(struct hists *hists,
		int (*compare)(const void *context, const struct hist_entry *a,
			       const struct hist_entry *b),
		const void *context);

/* For a pass over entries: gives one, and starts fetching what keys will read of those to come. */
static inline const struct hist_entry *hist_entry_in_turn(struct hist_entry *const *entries,
							  size_t count, size_t index)
{
	const struct call *soon = &entries[MIN(index + 12, count - 1)]->point.call;
	const struct symbol *sooner = entries[MIN(index + 6, count - 1)]->point.call.symbol;

	prefetch_bytes(entries[MIN(index + 24, count - 1)], sizeof(struct hist_entry));
	prefetch(soon->frame);
	prefetch(soon->symbol);
	if (sooner)
		prefetch(sooner->name);
	return entries[index];
}

/* The text of an entry's column. */
void sort_key_add_text(const struct sort_key *key, const struct hist_entry *entry,
		       struct strbuf *out);
