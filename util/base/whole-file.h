/* A private file that appears whole or not at all: it is written beside its place, then renamed. */
#pragma once

#include "util/base/error.h"

struct whole_file {
	int fd;
	const char *path;
	char *partial;
};

/* If this succeeds, whole_file_finish() must follow. */
MUST_CHECK struct error *whole_file_open(struct whole_file *file, const char *path);

/* Takes over the error of writing, and keeps the file only if there is none. */
MUST_CHECK struct error *whole_file_finish(struct whole_file *file, struct error *error);
