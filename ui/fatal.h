/* The two failures that are not returned errors: exhausted memory, and a mapped file that shrinks.
 */
#pragma once

/* From now on, SIGBUS ends the program with a message and exit status 1. */
void fatal_catch_shrinking_files(void);
