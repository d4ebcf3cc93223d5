/* Runs the recorded dependencies again, with some pieces shorter or longer. */
#pragma once

#include "util/path/scaling.h"

/* The new length of the graph's span. */
uint64_t replay_length(struct scaling *scaling);
