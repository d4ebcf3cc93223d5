/*
 * Some CPUs, such as Zen 3, never say that a load hit another core's copy. There, contention is
 * inferred from who writes and reads a line: a transfer is an access that missed its core's own
 * caches, by a thread that was on the line before another thread, on another CPU, wrote it. Where
 * a load has a latency, that tells a miss better than its level does.
 */
#pragma once

#include "util/c2c/c2c.h"

/* A zeroed one is empty. */
struct transfers {
	VECTOR(struct line_writes) of_line; /* by line index */
	struct table seen_by_visitor;	    /* by line and thread index */
	struct arena arena;
};

void transfers_deinit(struct transfers *transfers);

/* Takes accesses in time order, and raises COUNT_TRANSFERS in their uses. */
void transfers_add(struct transfers *transfers, struct c2c_use *use, int32_t cpu, uint64_t counters,
		   uint64_t latency);
