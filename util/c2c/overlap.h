/*
 * Timer samples show no cache traffic, so contention is inferred from time. Samples of a line
 * overlap when a thread is seen on it, then another thread on another CPU, and then the first
 * again, all within a few periods. Threads that take turns never give that pattern.
 */
#pragma once

#include "util/c2c/c2c.h"

/* A zeroed one is empty. */
struct overlaps {
	VECTOR(struct line_visit) latest; /* by line index */
	struct table time_of_visitor;	  /* by line and thread index */
	struct arena arena;
};

void overlaps_deinit(struct overlaps *overlaps);

/* Takes samples in time order, and raises COUNT_CONTENDED in the lines and uses that overlap. */
void overlaps_add(struct overlaps *overlaps, struct c2c_use *use, int32_t cpu, uint64_t time,
		  uint64_t period);
