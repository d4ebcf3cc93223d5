/* The failures that are not returned errors: exhausted memory, and a mapped file that shrinks. */
#pragma once

/*
 * From now on, a fault that one of them causes ends the program with a message and status 1. That,
 * a crash and a terminating signal all remove the program's temporary files.
 */
void fatal_catch_faults(void);
