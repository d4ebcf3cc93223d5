/* The accesses in one run of code with a timer sample. */
#pragma once

#include "util/code/timer-access.h"

struct surroundings {
	struct timer_decoder *decoder;
	struct code_point sampled;
	uint64_t thread;
	struct timer_result *result; /* its awaited access is known; it takes the nearby ones */
};

/* Of an instruction in the sampled one's function. False if the registers do not give the address.
 */
bool timer_access_locate(struct timer_access *access, struct code_point sampled,
			 const struct instruction *instruction,
			 const struct register_values *before);

/* Adds an instruction's access if it tells something new: a store, or a load from the awaited line.
 */
void nearby_add(const struct surroundings *around, const struct instruction *instruction,
		const struct register_values *before);

/* Adds those from the sampled instruction on. */
void nearby_add_following(const struct surroundings *around,
			  const struct register_values *at_sample);
