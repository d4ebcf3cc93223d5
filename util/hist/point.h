/* What sort keys look at. */
#pragma once

#include "util/callchain/frame.h"
#include "util/machine/cacheline.h"

/* The parts of struct sample_facts, and of a point, that a key needs. */
enum fact {
	FACT_CPU = 1 << 0,
	FACT_TIME = 1 << 1,
	FACT_ADDRESS = 1 << 2,
	FACT_WEIGHT = 1 << 3,
	FACT_DATA_SRC = 1 << 4,
	FACT_DATA_ADDRESS = 1 << 5,
	FACT_PHYSICAL_ADDRESS = 1 << 6,
	FACT_BRANCH = 1 << 7,
	FACT_BLOCK = 1 << 8,
	FACT_PAYLOAD = 1 << 9,
};

/* A tracepoint's raw data, without the fields that no key needs. Equal payloads are one pointer. */
struct payload {
	const struct event *event;
	const char **texts; /* filled on demand: for each field, then for the whole */
	uint32_t size;
	uint8_t raw[];
};

/* What a sample says beyond its task and code. Facts that no key needs are zero. */
struct sample_facts {
	uint64_t time;	  /* the start of its time slice */
	uint64_t address; /* virtual, of the instruction */
	uint64_t weight, data_src, physical_address;

	uint64_t data_address;
	const struct frame *data; /* the same address, in its binary or mapping */
	struct cacheline_id line;

	const struct frame *from, *to; /* a branch; or a basic block's first and last instruction */
	uint64_t branch_flags;

	struct payload *payload;
	int32_t cpu;
	uint32_t instruction_latency;
};

/* A sample as seen from one of its calls. */
struct hist_point {
	const struct event *event;
	const struct thread *thread;
	const struct comm *comm;
	struct call call;
	const struct symbol *parent;	  /* the caller that --parent matches, or NULL */
	const struct sample_facts *facts; /* may be NULL if no key needs any */
};
