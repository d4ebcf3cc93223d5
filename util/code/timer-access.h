/*
 * The memory access behind a timer sample. An interrupt waits for a slow access to finish, so the
 * sample lands on the next instruction, and the address follows from the sampled registers.
 */
#pragma once

#include "util/code/code.h"

enum timer_outcome {
	TIMER_ACCESS,
	TIMER_NO_ACCESS, /* the instruction before touches no memory */
	/* The rest are left out. */
	TIMER_KERNEL,
	TIMER_CODE_MISSING,
	TIMER_UNDECODABLE,
	TIMER_JUMP_TARGET,
	TIMER_REGISTER_OVERWRITTEN,
	TIMER_REGISTER_UNSAMPLED,
	TIMER_OUTCOME_COUNT,
};

#define TIMER_FIRST_LEFT_OUT TIMER_KERNEL

/* It follows a number of samples: "in the kernel". */
const char *timer_outcome_text(enum timer_outcome outcome);

/* What is the same for every sample at one instruction. */
struct timer_site {
	enum timer_outcome outcome;
	enum reached_by reached_by;
	uint64_t jump_distance; /* 0 unless the sampled instruction is a plain jump */
	bool writes;		/* it stores, or it is the load of a read-modify-write */
	bool keeps_index;	/* `operand` has the index that the instruction has */
	uint8_t size, length;
	const struct architecture *architecture;
	struct operand operand; /* in terms of the registers as they are sampled */
	uint64_t sampled_elf_address;
};

struct timer_site timer_site_at(struct code_cache *code, const struct frame *sampled);

struct timer_access {
	uint64_t address;
	uint64_t indexed; /* how much of it the index register gave */
};

enum timer_outcome timer_site_access(const struct timer_site *site, const struct sample *sample,
				     struct timer_access *access);
