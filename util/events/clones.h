/*
 * A new task copies its creator's events, and whether they are on, some time before /proc lists it
 * and before a switch reaches it. So a clone() that is under way misses what is done meanwhile, and
 * passes that on to the tasks that come after it.
 */
#pragma once

#include "util/events/target.h"

/*
 * Waits, briefly, for the target's clones that may be under way. The caller then looks for threads
 * or switches its events again, unless this returns false: nothing is inherited.
 */
bool clones_await(const struct target *target);
