/*
 * Turns that are shorter than a few sampling periods overlap as contention does. They differ in
 * that the threads' bursts on the line add up to no more than the time that passes.
 */
#pragma once

#include "util/c2c/c2c.h"

/* Whether a contended line's threads could have been on it one at a time. */
bool line_may_be_used_in_turns(const struct c2c *c2c, const struct c2c_line *line);

/*
 * Samples of a lightly used line seldom overlap, whether or not the threads contend. If the line is
 * written and keeps changing hands between its samples, this is their number; otherwise 0.
 */
uint64_t line_mingled_samples(const struct c2c *c2c, const struct c2c_line *line);
