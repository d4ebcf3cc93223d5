/*
 * The flight recorder of `sched watch`. It keeps the latest seconds of a feed in memory. Every few
 * seconds a second thread reads them as `why` would read a file, and saves them if a task stalled.
 */
#pragma once

#include "util/record/recorder.h"
#include "util/sched/stalls.h"

struct watch_summary {
	uint64_t watched, lost;
	uint64_t skipped;	  /* the time of what was dropped before it could be judged */
	uint64_t shortest_memory; /* the least time that was kept, for want of room; 0 if all was */
	uint64_t longest_unexplained; /* wait that reached the least; 0 for none */
	size_t saved, kept, outlasted;
	bool saw_tasks; /* that the filter selects */
};

/* All of it outlives the watch. */
struct watch_setup {
	uint64_t least;
	const struct filter *filter;
	const struct stack_options *stacks;
	const char *folder, *cache;
	unsigned most_files;
	uint64_t most_size; /* of the records in memory, and so of a file */

	/* Called on the second thread, with the stalls and the notes of a file that was saved. */
	struct error *(*tell)(void *context, const char *path, struct stalls *stalls,
			      struct notes *notes);
	/* Called once the events are on, and then now and again, with the figures so far. */
	void (*review)(void *context, const struct watch_summary *summary);
	void *context;
};

struct watch;

struct watch *watch_create(const struct watch_setup *setup);

/* For a recorder. The folder is made as that opens. */
struct record_output watch_output(struct watch *watch);

/* Frees the watch, before its recorder is closed. */
struct watch_summary watch_end(struct watch *watch);
