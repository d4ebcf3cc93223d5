/* The per-sample part of c2c: from a sample of either kind to an access. */
#pragma once

#include "util/c2c/c2c.h"

/* Runs the session, and fills the totals and the lines with their uses. */
MUST_CHECK struct error *c2c_collect(struct c2c *c2c, const struct filter *filter);
