/* The user's pager: $PERF_PAGER, $PAGER or less. */
#pragma once

#include <sys/types.h>

/* Points `*fd` at the pager's input. Returns 0, and changes nothing, if there is no pager. */
pid_t pager_start(int *fd);

/* Closes the pager's input, and waits for the user to leave it. */
void pager_finish(pid_t pager, int fd);
