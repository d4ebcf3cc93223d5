/* A sample's data_src word: what kind of memory access it was, and where the data came from. */
#pragma once

#include "util/base/strbuf.h"

enum data_src_operation {
	OPERATION_UNAVAILABLE = 0x1,
	OPERATION_LOAD = 0x2,
	OPERATION_STORE = 0x4,
	OPERATION_PREFETCH = 0x8,
	OPERATION_EXECUTE = 0x10,
};

/* The old way to give a level. Newer machines give a level number, and may leave these empty. */
enum data_src_level_flag {
	LEVEL_FLAG_UNAVAILABLE = 0x1,
	LEVEL_FLAG_HIT = 0x2,
	LEVEL_FLAG_MISS = 0x4,
	LEVEL_FLAG_L1 = 0x8,
	LEVEL_FLAG_FILL_BUFFER = 0x10,
	LEVEL_FLAG_L2 = 0x20,
	LEVEL_FLAG_L3 = 0x40,
	LEVEL_FLAG_LOCAL_RAM = 0x80,
	LEVEL_FLAG_REMOTE_RAM = 0x100 | 0x200, /* one hop, two hops */
	LEVEL_FLAG_CACHE_ONE_HOP = 0x400,
	LEVEL_FLAG_REMOTE_CACHE = LEVEL_FLAG_CACHE_ONE_HOP | 0x800,
	LEVEL_FLAG_IO = 0x1000,
	LEVEL_FLAG_UNCACHED = 0x2000,
};

/* The values of the level number. */
enum memory_level {
	LEVEL_UNSET,
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_L4,
	LEVEL_L2_MISS_BUFFER,
	LEVEL_MEMORY_SIDE_CACHE,
	LEVEL_L0,
	LEVEL_UNCACHED,
	LEVEL_CXL,
	LEVEL_IO,
	LEVEL_ANY_CACHE,
	LEVEL_FILL_BUFFER,
	LEVEL_RAM,
	LEVEL_PMEM,
	LEVEL_UNAVAILABLE,
};

/* The last two are the word's extended snoop bits. */
enum data_src_snoop {
	SNOOP_UNAVAILABLE = 0x1,
	SNOOP_NONE = 0x2,
	SNOOP_HIT = 0x4,
	SNOOP_MISS = 0x8,
	SNOOP_HITM = 0x10,
	SNOOP_FORWARD = 0x20,
	SNOOP_PEER = 0x40,
};

enum data_src_lock {
	LOCK_UNAVAILABLE = 0x1,
	LOCK_LOCKED = 0x2,
};

enum data_src_blocked {
	BLOCKED_UNAVAILABLE = 0x1,
	BLOCKED_BY_DATA = 0x2,
	BLOCKED_BY_ADDRESS = 0x4,
};

enum data_src_hops {
	HOPS_UNSET,
	HOPS_OTHER_CORE,
	HOPS_OTHER_NODE,
	HOPS_OTHER_SOCKET,
	HOPS_OTHER_BOARD,
};

struct data_src {
	uint16_t level_flags;
	uint8_t operation, level_number, snoop, lock, tlb, blocked, hops, region;
	bool remote;
};

/* The bits of the word that each column shows: a sort key is the word under its mask. */
#define DATA_SRC_MEM_BITS (UINT64_C(0x3fff) << 5 | UINT64_C(0x1f) << 33 | UINT64_C(0x7) << 43)
#define DATA_SRC_SNOOP_BITS (UINT64_C(0x1f) << 19 | UINT64_C(0x3) << 38)
#define DATA_SRC_LOCKED_BITS (UINT64_C(0x3) << 24)
#define DATA_SRC_TLB_BITS (UINT64_C(0x7f) << 26)
#define DATA_SRC_BLOCKED_BITS (UINT64_C(0x7) << 40)

static inline struct data_src data_src_decode(uint64_t word)
{
	return (struct data_src){
		.operation = word & 0x1f,
		.level_flags = word >> 5 & 0x3fff,
		.snoop = (uint8_t)((word >> 19 & 0x1f) | (word >> 38 & 0x3) << 5),
		.lock = word >> 24 & 0x3,
		.tlb = word >> 26 & 0x7f,
		.level_number = word >> 33 & 0xf,
		.remote = word >> 37 & 0x1,
		.blocked = word >> 40 & 0x7,
		.hops = word >> 43 & 0x7,
		.region = word >> 46 & 0x1f,
	};
}

static inline uint64_t data_src_encode(const struct data_src *source)
{
	return source->operation | (uint64_t)source->level_flags << 5 |
	       (uint64_t)(source->snoop & 0x1f) << 19 | (uint64_t)source->lock << 24 |
	       (uint64_t)source->tlb << 26 | (uint64_t)source->level_number << 33 |
	       (uint64_t)source->remote << 37 | (uint64_t)(source->snoop >> 5) << 38 |
	       (uint64_t)source->blocked << 40 | (uint64_t)source->hops << 43 |
	       (uint64_t)source->region << 46;
}

static inline bool data_src_has_level_number(const struct data_src *source)
{
	return source->level_number != LEVEL_UNSET && source->level_number != LEVEL_UNAVAILABLE;
}

/* The level number where it is given, else what the flags say, else LEVEL_UNAVAILABLE. */
enum memory_level data_src_level(const struct data_src *source);

/* Whether the data came from another node. */
bool data_src_is_remote(const struct data_src *source);

/* perf's texts for the columns mem, snoop, tlb, locked and blocked. */
void data_src_add_mem(struct strbuf *out, uint64_t word);
void data_src_add_snoop(struct strbuf *out, uint64_t word);
void data_src_add_tlb(struct strbuf *out, uint64_t word);
void data_src_add_locked(struct strbuf *out, uint64_t word);
void data_src_add_blocked(struct strbuf *out, uint64_t word);

/* script's field, after the number: "|OP LOAD|LVL L1 hit|SNP None|TLB N/A|LCK No|BLK  N/A". A
 * region, if there is one, follows as "|REGION Memory 0". */
void data_src_add_all(struct strbuf *out, uint64_t word);
