/* Whether the threads in an array share its lines, and its elements. The manual gives the rules. */
#pragma once

#include "util/c2c/arrays.h"
#include "util/c2c/verdict.h"

struct array_shape {
	uint64_t address, size; /* of the lines from the first that was sampled to the last */
	uint32_t period;	/* at which each thread's own elements repeat; 0 if they do not */
	size_t writers;		/* threads */
	struct c2c_line *busiest;
};

/* False if nothing points to contention. Otherwise the verdict may still be unknown. */
bool array_judge(const struct c2c *c2c, const struct array *array, struct array_shape *shape,
		 struct verdict *verdict);
