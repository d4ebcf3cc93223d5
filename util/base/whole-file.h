/*
 * A file that appears whole or not at all: it is written beside its place under a hidden name, then
 * renamed. It starts private. A symbolic link stays one, and the file at its far end is replaced.
 * After a failure or a signal nothing is left, and an older file is as it was.
 */
#pragma once

#include "util/base/error.h"

#include <sys/types.h>

struct whole_file {
	int fd;
	const char *name; /* as given, for messages */
	char *path;    /* where it appears; NULL for a device or pipe, which is written directly */
	char *partial; /* NULL once it has appeared */
};

#define WHOLE_FILE_INIT  \
	{                \
		.fd = -1 \
	}

/* `path` outlives the file. */
MUST_CHECK struct error *whole_file_open(struct whole_file *file, const char *path);

/* Gives it the permissions of the file it replaces, or of a new one, up to `most`. */
MUST_CHECK struct error *whole_file_share(struct whole_file *file, mode_t most);

/* Puts the file in its place. It stays open. */
MUST_CHECK struct error *whole_file_commit(struct whole_file *file);

/* Removes what was not committed. */
void whole_file_close(struct whole_file *file);
#define AUTO_WHOLE_FILE CLEANUP(whole_file_close)

/* Takes over the error of writing, commits the file if there is none, and closes it. */
MUST_CHECK struct error *whole_file_finish(struct whole_file *file, struct error *error);
