/* Work on several cores. With one job, or when no thread can be had, the caller does it all. */
#pragma once

#include "util/base/compiler.h"

#include <pthread.h>

/* One for each CPU that this process may use, as far as its limit on memory has room for them. */
unsigned parallel_default_jobs(void);
unsigned parallel_jobs_within(unsigned cpus, size_t memory);

/* Calls work(context, i) for each i below `count`, on up to `jobs` threads, and waits. */
void parallel_for(unsigned jobs, size_t count, void (*work)(void *context, size_t index),
		  void *context);

/* The same for many small items, which work() takes from `first` up to `end`. */
void parallel_for_ranges(unsigned jobs, size_t count,
			 void (*work)(void *context, size_t first, size_t end), void *context);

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
