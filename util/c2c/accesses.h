/*
 * Adds accesses to their lines and uses. Those lie all over memory, so accesses wait in a batch
 * while the processor fetches what they will change.
 */
#pragma once

#include "util/c2c/overlap.h"

#define ACCESS_BATCH 64

/* What either kind of sample tells of one access. */
struct access {
	struct c2c_use_key key;
	struct data_place place;
	uint64_t counters;
	uint64_t ip, time, period, weight;
	int32_t cpu;
	enum cpu_mode mode;
	bool ip_is_exact;
	const struct timer_site *site; /* NULL in a hardware sample */
	uint64_t indexed, window_start;

	uint64_t hash;
	struct c2c_use *use;
};

struct accesses {
	struct c2c *c2c;
	struct table uses;
	struct overlaps overlaps;
	size_t waiting;
	struct access batch[ACCESS_BATCH];
};

void accesses_init(struct accesses *accesses, struct c2c *c2c);
void accesses_deinit(struct accesses *accesses);

/* Where to write the next access, all but its last two fields, before accesses_add(). */
static inline struct access *accesses_next(struct accesses *accesses)
{
	return &accesses->batch[accesses->waiting];
}

void accesses_add(struct accesses *accesses);

/* Call it before the maps change, and at the end. */
void accesses_flush(struct accesses *accesses);
