/* Tells a return address that a call pushed from one that was written to start a stack. */
#pragma once

#include "util/symbol/dso.h"

/*
 * Whether the code before this dso address is no call. A fiber's first function "returns" to such
 * an address. False if the code cannot be read, or is not x86 or arm64. `dso` may be NULL.
 */
bool return_address_is_planted(struct dso *dso, uint64_t address);
