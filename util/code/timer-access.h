/*
 * The memory accesses behind a timer sample. An interrupt waits for a slow access to finish, so the
 * sample lands on the next instruction, and the address follows from the sampled registers.
 */
#pragma once

#include "util/base/arena.h"
#include "util/code/replay.h"

enum timer_outcome {
	TIMER_ACCESS,
	TIMER_NO_ACCESS, /* the instruction before touches no memory */
	TIMER_THREAD_LOCAL,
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
#define MOST_NEARBY_ACCESSES 6

/* It follows a number of samples: "in the kernel". */
const char *timer_outcome_text(enum timer_outcome outcome);

struct timer_access {
	struct code_point code;
	int64_t distance; /* of its instruction from the sampled one, in bytes */
	uint64_t address;
	uint64_t indexed; /* how much of it the index register gave */
	bool writes;	  /* it stores, or it is the load of a read-modify-write */
};

struct timer_result {
	enum timer_outcome outcome;
	const struct instruction *sampled; /* NULL if the code is not known */
	struct timer_access access;	   /* with TIMER_ACCESS */

	/*
	 * A store goes to a buffer and is seldom waited for, nor is a second load of a line. But
	 * the thread is certain to make those that are in one run of code with its sample.
	 */
	struct timer_access nearby[MOST_NEARBY_ACCESSES];
	size_t nearby_count;
};

/* Set `code` and `line_size`, and zero the rest. */
struct timer_decoder {
	struct code_cache *code;
	uint32_t line_size;
	VECTOR(struct timer_site *) sites; /* by frame index */
	struct table samples_at;	   /* their number, by thread and instruction */
	struct table last_loads;	   /* likewise, where a store may follow */
	struct arena arena;
};

void timer_decoder_deinit(struct timer_decoder *decoder);

/* `frame` is the sample's, and `thread` any number that tells its thread from the others. */
void timer_decode(struct timer_decoder *decoder, const struct frame *frame,
		  const struct sample *sample, uint64_t thread, struct timer_result *result);
