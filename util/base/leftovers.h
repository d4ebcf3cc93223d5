/* Temporary files and folders that must not outlive the program, however it ends. */
#pragma once

#include <sys/types.h>

/*
 * Takes over an allocated path, and returns it. Add the template before mkstemp() or mkdtemp()
 * completes it in place, so that the file is never there unguarded.
 */
char *leftover_add(char *path);

/* Frees the path and leaves NULL. leftover_remove() deletes it first, with all that is in it. */
void leftover_forget(char **path);
void leftover_remove(char **path);

/* The child process that is working on them, or 0. */
void leftovers_set_child(pid_t child);

/* For a program that is about to end: kills the child, and deletes all. Safe in a signal handler.
 */
void leftovers_remove_all(void);
