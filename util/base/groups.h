/*
 * Sorts the items of a long list into groups of equal ones, on several cores. The groups are
 * numbered by their first items, so they do not depend on the number of jobs.
 */
#pragma once

#include "util/base/compiler.h"

#define NO_GROUP UINT32_MAX
#define NO_KEY 0 /* for an item that belongs in no group */

/* Its functions are called on any thread. */
struct grouping {
	size_t count;
	/* Sets `keys` from `first` up to `end`. Equal items have equal keys. */
	void (*find_keys)(const void *context, size_t first, size_t end, uint64_t *keys);
	/* For two items with one key. NULL if the key tells all. */
	bool (*are_equal)(const void *context, size_t a, size_t b);
	const void *context;
};

struct groups {
	uint32_t *of_item;
	uint32_t *firsts; /* each group's first item */
	size_t count;
};

struct groups groups_find(unsigned jobs, const struct grouping *grouping);
void groups_deinit(struct groups *groups);
#define AUTO_GROUPS CLEANUP(groups_deinit)
