/* The recorder's share of a busy machine. */
#pragma once

#include <sys/types.h>

/*
 * Gives all of this process's threads the best nice value, where that is allowed and the user has
 * not lowered their priority. A command that has been forked keeps its own.
 */
void priority_raise(void);

/* The same, also for a thread that has given its priority up. */
void priority_share(pid_t tid);

/* Takes the calling thread back to an ordinary priority, if it has a better one. */
void priority_give_up(void);
