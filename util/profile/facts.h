/* What tells samples apart beyond their task and code. */
#pragma once

#include "util/callchain/frame.h"
#include "util/machine/cacheline.h"

struct payload;
struct typed_access;

/* The parts of struct sample_facts that a key needs. */
enum fact {
	FACT_CPU = 1 << 0,
	FACT_TIME = 1 << 1,
	FACT_ADDRESS = 1 << 2,
	FACT_WEIGHT = 1 << 3,
	FACT_LATENCY = 1 << 4,
	FACT_DATA_SRC = 1 << 5,
	FACT_DATA_ADDRESS = 1 << 6,
	FACT_CACHE_LINE = 1 << 7,
	FACT_PHYSICAL_ADDRESS = 1 << 8,
	FACT_BRANCH = 1 << 9,
	FACT_BRANCH_OUTCOME = 1 << 10,
	FACT_BRANCH_CYCLES = 1 << 11,
	FACT_PAYLOAD = 1 << 12,
	FACT_CGROUP = 1 << 13,
	FACT_CODE_PAGE = 1 << 14,
	FACT_DATA_PAGE = 1 << 15,
	FACT_PARALLELISM = 1 << 16,
	FACT_DATA_TYPE = 1 << 24,
};

/*
 * What a sample says beyond its task and code. Facts that no key needs are zero. It has no padding,
 * and is hashed.
 */
struct sample_facts {
	uint64_t time;	  /* the start of its time slice */
	uint64_t address; /* virtual, of the instruction */
	uint64_t weight, data_src, physical_address;
	uint64_t code_page_size, data_page_size;
	uint64_t parallelism; /* how many threads were on a CPU */
	const char *cgroup;   /* its path; NULL if unknown */

	uint64_t data_address;		       /* virtual */
	const struct frame *data, *line_start; /* in their binaries or mappings */
	struct cacheline_id line;
	const struct typed_access *access; /* it has an outcome once the profile is finished */

	const struct frame *from, *to; /* a branch; or a basic block's first and last instruction */
	uint16_t branch_flags, branch_cycles;

	uint16_t instruction_latency, retire_latency;
	int32_t cpu, socket;
	struct payload *payload;
};

/* An enum data_src_operation: as recorded, or else by the instruction. */
unsigned sample_facts_operation(const struct sample_facts *facts);
