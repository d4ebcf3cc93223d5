/* Temporary files and folders that must not outlive the program, however it ends. */
#pragma once

#include "util/base/error.h"

/*
 * Takes over an allocated path, and returns it. Add the template before mkstemp() or mkdtemp()
 * completes it in place, so that the file is never there unguarded.
 */
char *leftover_add(char *path);

/* Makes a private folder under $TMPDIR, and adds it. */
MUST_CHECK struct error *leftover_make_folder(char **folder);

/* Frees the path and leaves NULL. leftover_remove() deletes it first, with all that is in it. */
void leftover_forget(char **path);
void leftover_remove(char **path);

/* For a program that is about to end: deletes them all. Safe in a signal handler.
 */
void leftovers_remove_all(void);
