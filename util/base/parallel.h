/* Work on several cores. With one job, or when no thread can be had, the caller does it all. */
#pragma once

#include "util/base/compiler.h"

#include <pthread.h>

/* The number of CPUs that this process may use. */
unsigned parallel_default_jobs(void);

/* Calls work(context, i) for each i below `count`, on up to `jobs` threads, and waits. */
void parallel_for(unsigned jobs, size_t count, void (*work)(void *context, size_t index),
		  void *context);

/* One function running beside the caller. A zeroed worker is idle. */
struct worker {
	pthread_t thread;
	bool running;
	void (*work)(void *context);
	void *context;
};

/* False if no thread was started; the work is then not done. The worker must not move. */
bool worker_start(struct worker *worker, void (*work)(void *context), void *context);
void worker_wait(struct worker *worker);

/*
 * A ring of slots that a producer fills ahead of their consumer, in order. fill() returns false
 * after filling the last one. refine(), unless it is NULL, comes between the two: for several slots
 * at once, on whichever threads are free.
 */
struct pipeline;

struct pipeline *pipeline_start(unsigned jobs, size_t slots,
				bool (*fill)(void *context, size_t slot),
				void (*refine)(void *context, size_t slot), void *context);

/* Gives back the previous slot and waits for the next. False when none is left. */
bool pipeline_next(struct pipeline *pipeline, size_t *slot);

/* Waits for the slot being filled, and frees the pipeline. */
void pipeline_stop(struct pipeline *pipeline);
DEFINE_CLEANUP(struct pipeline, pipeline_stop)
