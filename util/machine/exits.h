/*
 * Frees the maps of processes that have ended. The kernel writes a task's exit record before it
 * tears the task down, and samples go on meanwhile, so the latest ones keep theirs for a while.
 */
#pragma once

#include "util/machine/thread.h"

struct exits {
	TAILQ_HEAD(, process) ended; /* those that still have maps, the longest silent first */
	size_t map_count;	     /* in all of them */
	bool keep_all;		     /* the maps are needed after the exits */
};

void exits_init(struct exits *exits);
void exits_set_live_threads(struct exits *exits, struct process *process, uint32_t count);

/* An ended process is still being sampled: it is the last to lose its maps. */
void exits_postpone(struct exits *exits, struct process *process);

void process_free_maps(struct process *process);
