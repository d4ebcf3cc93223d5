/* Loading a kernel module's symbols, from a source that is known to be of the build that ran. */
#pragma once

#include "util/symbol/contents.h"

void module_load(struct dso *module);
