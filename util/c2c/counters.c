#include "util/c2c/counters.h"

#include "util/data/data-src.h"

/* Whether the access was served at its level. A level number alone says that it was. */
static bool is_hit(const struct data_src *source)
{
	return (source->level_flags & LEVEL_FLAG_HIT) ||
	       (data_src_has_level_number(source) && !(source->level_flags & LEVEL_FLAG_MISS));
}

static bool is_memory(enum memory_level level)
{
	return level == LEVEL_RAM || level == LEVEL_CXL || level == LEVEL_PMEM;
}

static uint64_t classify_memory_load(const struct data_src *source)
{
	return BIT(data_src_is_remote(source) ? COUNT_REMOTE_DRAM : COUNT_LOCAL_DRAM) |
	       BIT(source->snoop & SNOOP_HIT ? COUNT_DRAM_SHARED : COUNT_DRAM_EXCLUSIVE);
}

static enum c2c_counter counter_of_local_cache(enum memory_level level)
{
	switch (level) {
	case LEVEL_L0:
	case LEVEL_L1:
		return COUNT_L1_HIT;
	case LEVEL_FILL_BUFFER:
	case LEVEL_L2_MISS_BUFFER:
		return COUNT_FILL_BUFFER_HIT;
	case LEVEL_L2:
		return COUNT_L2_HIT;
	default:
		return COUNT_LLC_CLEAN_HIT;
	}
}

/* Each load has one source, so that the classes add up to the loads. */
static uint64_t classify_source(const struct data_src *source)
{
	const enum memory_level level = data_src_level(source);
	const bool remote = data_src_is_remote(source);

	if (source->snoop & SNOOP_HITM)
		return BIT(remote ? COUNT_REMOTE_HITM : COUNT_LOCAL_HITM);
	if (source->snoop & SNOOP_PEER)
		return remote ? BIT(COUNT_REMOTE_PEER) | BIT(COUNT_REMOTE_HIT)
			      : BIT(COUNT_LOCAL_PEER) | BIT(counter_of_local_cache(level));
	if (level == LEVEL_IO || level == LEVEL_UNCACHED)
		return is_hit(source) ? BIT(level == LEVEL_IO ? COUNT_LOAD_IO : COUNT_LOAD_UNCACHED)
				      : 0;
	if (is_memory(level))
		return is_hit(source) ? classify_memory_load(source) : 0;
	if (remote)
		return is_hit(source) || (source->snoop & SNOOP_HIT) ? BIT(COUNT_REMOTE_HIT) : 0;
	return is_hit(source) && level != LEVEL_UNAVAILABLE ? BIT(counter_of_local_cache(level))
							    : 0;
}

static uint64_t classify_load(const struct data_src *source)
{
	uint64_t set = classify_source(source);

	if (set & ~(BIT(COUNT_LOAD_IO) | BIT(COUNT_LOAD_UNCACHED)))
		set |= BIT(COUNT_SERVED_LOADS);
	set |= BIT(set & (COUNTS_HITM | COUNTS_PEER) ? COUNT_CONTENDED : COUNT_UNCONTENDED_LOADS);
	if (source->level_flags & LEVEL_FLAG_MISS)
		set |= BIT(COUNT_LOAD_MISS);
	if (source->lock & LOCK_LOCKED)
		set |= BIT(COUNT_WRITES);
	return set;
}

static uint64_t classify_store(const struct data_src *source)
{
	switch (data_src_level(source)) {
	case LEVEL_L0:
	case LEVEL_L1:
		if (is_hit(source))
			return BIT(COUNT_STORE_L1_HIT);
		return source->level_flags & LEVEL_FLAG_MISS ? BIT(COUNT_STORE_L1_MISS) : 0;
	case LEVEL_UNCACHED:
		return is_hit(source) ? BIT(COUNT_STORE_UNCACHED) : 0;
	case LEVEL_UNAVAILABLE:
		return BIT(COUNT_STORE_NO_LEVEL);
	default:
		return 0;
	}
}

static bool hits_own_cache(const struct data_src *source)
{
	const enum memory_level level = data_src_level(source);

	return is_hit(source) && !source->remote &&
	       (level == LEVEL_L0 || level == LEVEL_L1 || level == LEVEL_L2);
}

uint64_t c2c_classify(uint64_t data_src, bool has_address, bool is_ibs)
{
	struct data_src source = data_src_decode(data_src);
	uint64_t set = BIT(COUNT_SAMPLES);

	/* Older kernels leave the hops out. */
	if (is_ibs && !source.hops && source.level_flags & LEVEL_FLAG_CACHE_ONE_HOP)
		source.hops = HOPS_OTHER_CORE;
	if (!hits_own_cache(&source))
		set |= BIT(COUNT_CORE_MISSES);
	if (source.operation & OPERATION_LOAD && source.snoop & ~SNOOP_UNAVAILABLE)
		set |= BIT(COUNT_SNOOPED_LOADS);
	if (source.lock & LOCK_LOCKED)
		set |= BIT(COUNT_LOCKED);
	if (source.blocked & BLOCKED_BY_DATA)
		set |= BIT(COUNT_BLOCKED_BY_DATA);
	if (source.blocked & BLOCKED_BY_ADDRESS)
		set |= BIT(COUNT_BLOCKED_BY_ADDRESS);
	if (source.operation & OPERATION_LOAD)
		return set | BIT(COUNT_LOADS) |
		       (has_address ? classify_load(&source) : BIT(COUNT_LOAD_NO_ADDRESS));
	if (source.operation & OPERATION_STORE)
		return set | BIT(COUNT_STORES) |
		       (has_address ? BIT(COUNT_WRITES) | classify_store(&source)
				    : BIT(COUNT_STORE_NO_ADDRESS));
	return set | BIT(COUNT_UNPARSED);
}
