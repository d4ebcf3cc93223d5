/* Threads that own every so many bytes of an array show in its addresses, however few those are. */
#pragma once

#include "util/c2c/arrays.h"

/*
 * The shortest distance in bytes at which the visits repeat with each offset belonging to one
 * thread, and with several threads on a line. 0 if there is none.
 */
uint32_t interleaving_period(const struct visits *visits, bool only_writes, uint32_t line_size);
