/*
 * The pages that recent samples touched. Hits are kept by address alone, which costs the recorded
 * program almost nothing and needs no order among the records. Two programs at one address both
 * count as hit, which is harmless.
 */
#pragma once

#include "util/base/table.h"
#include "util/base/vector.h"
#include "util/data/sample.h"

/* A zeroed one is empty. */
struct hit_pages {
	struct table fresh;
	VECTOR(uint64_t) sorted[2]; /* two turns, since a map may come after its sample */
};

void hit_pages_add(struct hit_pages *pages, const struct sample *sample);

/* Makes what was added count, and forgets what was added before the last turn. */
void hit_pages_turn(struct hit_pages *pages);
bool hit_pages_touch(const struct hit_pages *pages, uint64_t start, uint64_t end);
void hit_pages_deinit(struct hit_pages *pages);
