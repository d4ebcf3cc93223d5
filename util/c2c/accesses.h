/*
 * Adds accesses to their lines and uses. Those lie all over memory, so accesses wait in a batch
 * while the processor fetches what they will change.
 */
#pragma once

#include "util/c2c/overlap.h"
#include "util/c2c/transfers.h"

/* What either kind of sample tells of one access. */
struct access {
	struct c2c_use_key key;
	struct data_place place;
	uint64_t counters;
	uint64_t ip, time, period, weight;
	int32_t cpu;
	enum cpu_mode mode;
	bool ip_is_exact;
	struct code_point decoded; /* without a function in a hardware sample */
	uint64_t indexed, window_start;

	uint64_t hash;
	struct c2c_use *use;
};

struct accesses {
	struct c2c *c2c;
	struct table uses;
	struct overlaps overlaps;
	struct transfers transfers;
	size_t waiting;
	struct access batch[MAX_SAMPLES_AT_ONCE];
};

void accesses_init(struct accesses *accesses, struct c2c *c2c);
void accesses_deinit(struct accesses *accesses);

/* Counts the accesses. Call it at the end of each run of samples. */
void accesses_flush(struct accesses *accesses);

/* Room for one more access, for the caller to fill in, all but its last two fields. */
static inline struct access *accesses_add(struct accesses *accesses)
{
	if (accesses->waiting == ARRAY_SIZE(accesses->batch))
		accesses_flush(accesses);
	return &accesses->batch[accesses->waiting++];
}

/* After the last one: adds the uses to their lines, and the lines to the totals. */
void accesses_sum_up(struct accesses *accesses);
