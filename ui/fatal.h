/* The failures that are not returned errors: exhausted memory, and a mapped file that shrinks. */
#pragma once

/* From now on, a fault that one of them causes ends the program with a message and status 1. */
void fatal_catch_faults(void);

/* Such an end runs no exit handlers, only this, which must be safe in a signal handler. */
void fatal_set_cleanup(void (*function)(void));
