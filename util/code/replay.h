/* A sample's registers, carried back and forth over the instructions around it. */
#pragma once

#include "util/code/code.h"
#include "util/data/sample.h"

#define REPLAY_REGISTERS 32
#define MOST_STEPS 16

struct register_values {
	uint64_t values[REPLAY_REGISTERS];
	uint64_t known; /* a bit for each */
	uint64_t load_bias;
};

/* At the sampled instruction. */
struct register_values values_of_sample(struct code_point sampled, const struct sample *sample);

/* From before an instruction to after it. */
void values_run(struct register_values *values, const struct instruction *instruction);

/* An operand's sum, and the index's part in it. False if a register is not known. */
bool values_sum(const struct register_values *values, const struct operand *operand, uint64_t *sum,
		uint64_t *indexed);

/* Instructions that may have run just before a sample, the latest first. */
struct way_in {
	const struct instruction *steps[MOST_STEPS];
	size_t count;
};

/* The way that ends with `last`, back to a call or to where several ways meet. */
struct way_in way_in_ending_with(struct code_point last);

/*
 * Works out the registers before each step, on the assumption that the thread came that way. False
 * if it cannot have, because a branch would have gone elsewhere.
 */
bool way_in_replay(const struct way_in *way, struct code_point sampled, const struct sample *sample,
		   const struct register_values *at_sample, struct register_values *before);
