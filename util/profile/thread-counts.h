/* Each thread's totals of events, from READ records: report -T. */
#pragma once

#include "util/data/recording.h"

struct thread_count {
	int32_t pid, tid;
	struct table of_event; /* uint64_t totals, by event index */
};

/* A zeroed set is empty. */
struct thread_counts {
	VECTOR(struct thread_count *) threads; /* by first record */
	struct table of_task;
	uint64_t unreadable; /* records */
	struct arena arena;
};

void thread_counts_deinit(struct thread_counts *counts);

/* Ignores records of other types. */
void thread_counts_add(struct thread_counts *counts, const struct record *record);

/* Warns if there are no counts, or not all. */
void thread_counts_note_shortfalls(const struct thread_counts *counts,
				   const struct recording *recording);

uint64_t thread_count_of(const struct thread_count *thread, const struct event *event);
