/* What c2c counts, and which counters a memory sample raises. */
#pragma once

#include "util/base/compiler.h"

enum c2c_counter {
	/* Loads whose latency is summed. Each joins the first of these that it raises. */
	COUNT_REMOTE_HITM,
	COUNT_LOCAL_HITM,
	COUNT_REMOTE_PEER,
	COUNT_LOCAL_PEER,
	COUNT_UNCONTENDED_LOADS,
	LATENCY_COUNTERS,

	/* With those, what is kept for each part of a line. */
	COUNT_SAMPLES = LATENCY_COUNTERS,
	COUNT_CONTENDED, /* a HITM or peer load; or a timer sample that overlaps another thread's */
	COUNT_WRITES,	 /* a store or a locked load */
	COUNT_TRANSFERS, /* what stands for contention where the CPU reports no HITMs */
	COUNT_SERVED_LOADS, /* by a cache or by memory */
	COUNT_STORES,
	COUNT_STORE_L1_HIT,
	COUNT_STORE_L1_MISS,
	COUNT_STORE_NO_LEVEL,
	PART_COUNTERS,

	/* Kept only for whole lines and the whole recording. */
	COUNT_LOADS = PART_COUNTERS,
	COUNT_LOCKED,
	COUNT_BLOCKED_BY_DATA,
	COUNT_BLOCKED_BY_ADDRESS,
	COUNT_LOAD_UNCACHED,
	COUNT_LOAD_IO,
	COUNT_LOAD_MISS,
	COUNT_LOAD_NO_ADDRESS,
	COUNT_FILL_BUFFER_HIT,
	COUNT_L1_HIT,
	COUNT_L2_HIT,
	COUNT_LLC_CLEAN_HIT, /* without HITM */
	COUNT_REMOTE_HIT,
	COUNT_LOCAL_DRAM,
	COUNT_REMOTE_DRAM,
	COUNT_DRAM_EXCLUSIVE,
	COUNT_DRAM_SHARED,
	COUNT_STORE_UNCACHED,
	COUNT_STORE_NO_ADDRESS,
	COUNT_UNMAPPED,
	COUNT_UNPARSED,
	COUNT_SNOOPED_LOADS, /* with any snoop result, even "none" */
	COUNT_CORE_MISSES,   /* not served by the core's own caches */
	ALL_COUNTERS,
};

/* A set of counters is a bit for each. Most of perf's figures are the sum of one. */
#define COUNTS_HITM (BIT(COUNT_REMOTE_HITM) | BIT(COUNT_LOCAL_HITM))
#define COUNTS_PEER (BIT(COUNT_REMOTE_PEER) | BIT(COUNT_LOCAL_PEER))
#define COUNTS_LLC_HIT (BIT(COUNT_LLC_CLEAN_HIT) | BIT(COUNT_LOCAL_HITM))
#define COUNTS_LLC_MISS                                                           \
	(BIT(COUNT_LOCAL_DRAM) | BIT(COUNT_REMOTE_DRAM) | BIT(COUNT_REMOTE_HIT) | \
	 BIT(COUNT_REMOTE_HITM))

/* The counters that a sample with this data_src raises. `is_ibs` says that AMD's IBS took it. */
uint64_t c2c_classify(uint64_t data_src, bool has_address, bool is_ibs);

static inline void counters_raise(uint64_t *counters, uint64_t set)
{
	for (; set; set &= set - 1)
		counters[__builtin_ctzll(set)]++;
}

static inline uint64_t counters_sum(const uint64_t *counters, uint64_t set)
{
	uint64_t sum = 0;

	for (; set; set &= set - 1)
		sum += counters[__builtin_ctzll(set)];
	return sum;
}
