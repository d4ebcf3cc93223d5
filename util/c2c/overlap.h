/*
 * Timer samples show no cache traffic, so contention is inferred from time. Samples of a line
 * overlap when a thread is seen on it, then another thread on another CPU, and then the first
 * again, all within a few periods and without the first having paused. Threads that take turns
 * do not give that pattern.
 */
#pragma once

#include "util/c2c/c2c.h"

/* A zeroed one is empty. */
struct overlaps {
	struct table time_of_visitor;	/* by line and thread index */
	VECTOR(struct busy_span) spans; /* by thread index */
	struct arena arena;

	const struct thread *latest_thread;
	int32_t latest_cpu;
	bool latest_is_counted;
	uint64_t simultaneous_samples; /* those that show the pattern, on any line or none */
};

void overlaps_deinit(struct overlaps *overlaps);

/* Takes every sample. Returns how far back its thread's previous visit to a line may lie. */
uint64_t overlaps_window_start(struct overlaps *overlaps, const struct thread *thread,
			       const struct sample *sample);

/* Adds visits to the timeline in order, and raises COUNT_CONTENDED in the uses that overlap. */
void overlaps_add(struct overlaps *overlaps, struct timer_timeline *timeline, struct visit visit,
		  uint64_t window_start);
