/* The recorder's share of a busy machine. */
#pragma once

/*
 * Gives all of this process's threads the best nice value, where that is allowed and the user has
 * not lowered their priority. A command that has been forked keeps its own.
 */
void priority_raise(void);
