/* The stretches of a recording that could not be read. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

/* Past this many, damage is only summed up. */
#define DAMAGES_LISTED 10

struct damage {
	uint64_t offset, bytes_skipped;
	char cause[120];
};

struct damages {
	struct damage first[DAMAGES_LISTED];
	uint64_t count, bytes_skipped;
};

void damages_add(struct damages *damages, uint64_t offset, uint64_t bytes_skipped,
		 const char *cause);

/* Counts more bytes against the latest damage, which made them unreadable too. */
void damages_extend(struct damages *damages, uint64_t bytes_skipped);
void damages_merge(struct damages *into, const struct damages *from);

static inline size_t damages_listed(const struct damages *damages)
{
	return MIN(damages->count, DAMAGES_LISTED);
}

/* "a record's size is below 8 at 0x1a40: skipped 96 bytes". The caller frees it. */
char *damage_describe(const struct damage *damage);

/* The first damage as a failure, for --strict. NULL if there is none. */
MUST_CHECK struct error *damages_error(const struct damages *damages);
