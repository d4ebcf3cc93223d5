/*
 * One pass over the sampled operations of all trace buffers, in time order, each with its thread.
 * Decoding and merging run on another core, ahead of the caller.
 */
#pragma once

#include "util/spe/index.h"
#include "util/spe/itrace.h"

struct spe_operation {
	uint64_t order; /* it goes after the records up to this spe_order_of() */
	uint64_t time;	/* 0 if not known */
	uint64_t ip, address, physical_address, data_src;
	uint64_t target, previous_target;
	int32_t pid, tid, cpu; /* -1 if not known */
	uint16_t latency;
	uint16_t events; /* a bit for each enum itrace_event */
	uint32_t event_bits;
	uint8_t branch_kind; /* the operation packet's payload */
};

struct spe_operations {
	const struct spe_operation *next, *end;
	uint64_t bytes_read; /* of the trace */
};

struct spe_totals {
	struct damages damages;
	uint64_t late, untimed, threadless;
};

struct spe_pass_options {
	unsigned jobs;
	bool strict;	 /* stop at the first damage */
	uint64_t period; /* keep one in so many of each buffer's records */
};

/* A record's place among the operations, or 0 if it has none. */
static inline uint64_t spe_order_of(const struct spe_index *index, const struct record *record)
{
	if (!index->has_times)
		return record->offset;
	return record->at.time == UINT64_MAX ? 0 : record->at.time;
}

struct spe_pass;

/* The index outlives the pass. */
struct spe_pass *spe_pass_open(const struct spe_index *index,
			       const struct spe_pass_options *options);
void spe_pass_close(struct spe_pass *pass);
DEFINE_CLEANUP(struct spe_pass, spe_pass_close)

/* The next operations, which last until the next call. There are none only at the end. */
MUST_CHECK struct error *spe_pass_next(struct spe_pass *pass, struct spe_operations *operations);

/* Only once it has ended. */
const struct spe_totals *spe_pass_totals(const struct spe_pass *pass);
