/* Counts as they are shown: scaled, added up by place and event, and averaged over runs. */
#pragma once

#include "util/stat/mean.h"
#include "util/stat/places.h"

struct sheet_options {
	struct aggregation aggregation;
	bool scale;
	bool merge_cores;
};

/* One event at one place. But for the mean, these are sums over the runs. */
struct count_entry {
	struct running_mean count; /* over the runs in which it was counted */
	double running;		   /* nanoseconds on the PMU */
	double covered, enabled;   /* the time that it saw, of the time that it should have */
	double time;		   /* the CPU time that the count stands for */
	uint32_t counters;
};

struct count_sheet {
	const struct counts *counts;
	const struct count_places *places;
	struct sheet_options options;
	struct count_entry *entries;
	struct running_mean elapsed, user, system; /* `elapsed.count` is the number of runs */

	/* For intervals: where the last one ended. */
	struct counter_state *earlier;
	uint64_t earlier_elapsed;
};

MUST_CHECK struct error *count_sheet_init(struct count_sheet *sheet, const struct counts *counts,
					  const struct count_places *places,
					  const struct sheet_options *options);
void count_sheet_deinit(struct count_sheet *sheet);

/* Forgets all runs and intervals. */
void count_sheet_reset(struct count_sheet *sheet);

/* Adds the counters as they stand at the end of a run. */
void count_sheet_add_run(struct count_sheet *sheet, const struct count_round *round);

/* Holds only what was counted since the last call. */
void count_sheet_set_interval(struct count_sheet *sheet, const struct count_round *round);

/* The event in whose entries this one's counts are: itself, or the first of its family. */
uint32_t count_sheet_holder(const struct count_sheet *sheet, uint32_t event);

/* Whether the entries of the event stand for its whole family. */
bool count_sheet_merges(const struct count_sheet *sheet, uint32_t event);

static inline struct count_entry *count_sheet_entry(const struct count_sheet *sheet, size_t place,
						    uint32_t event)
{
	return &sheet->entries[place * sheet->counts->events.count + event];
}

static inline double count_entry_percent(const struct count_entry *entry)
{
	return entry->covered < entry->enabled ? 100 * entry->covered / entry->enabled : 100;
}
