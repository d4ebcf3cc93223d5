/* Names from the recording itself, where simpleperf has stored them. */
#pragma once

#include "util/symbol/dso.h"

/*
 * Loads a dso. `load` seeks its file, and is preferred where that is sure to be the one that ran,
 * since it gives lines too.
 */
void stored_load(struct dso *dso, void (*load)(struct dso *dso));
