/*
 * Sharing that is spread over many lines leaves few samples on each. An array, here, is a stretch
 * of memory that single instructions range over, so that its samples can be judged together.
 */
#pragma once

#include "util/c2c/c2c.h"

#define FEWEST_ARRAY_LINES 4

struct array {
	struct visits visits; /* in time order; those made while another thread was in it too */
	uint64_t samples;     /* how many of them were waited for */
	bool is_reported;
	bool has_verdict;
};

struct arrays {
	VECTOR(struct array) list;
	VECTOR(size_t) of_line; /* by its index: the array's number from 1, or 0 */
};

/* A line with most of an array's samples is a case of its own, and is left out of it. */
void arrays_find(struct arrays *arrays, const struct c2c *c2c);
void arrays_deinit(struct arrays *arrays);

/* NULL if the line is in none. */
const struct array *arrays_of_line(const struct arrays *arrays, const struct c2c_line *line);

/* Within its owner's memory: the same for every process that maps it. */
static inline uint64_t use_place(const struct c2c_use *use)
{
	return use->key.line.start + use->key.offset;
}

static inline bool visit_writes(const struct visit *visit)
{
	return visit->use->tally.counters[COUNT_WRITES];
}
