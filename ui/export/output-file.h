/* A file that appears whole or not at all: it is written under another name, then renamed. */
#pragma once

#include "util/base/error.h"

struct output_file {
	int fd;
	char *path; /* where it will appear; NULL for a device or pipe, which is written directly */
	char *temporary;
};

/* One may be open at a time. */
MUST_CHECK struct error *output_file_open(struct output_file *file, const char *path);
MUST_CHECK struct error *output_file_commit(struct output_file *file);

/* Removes what was not committed, as exit() and a terminating signal also do. */
void output_file_close(struct output_file *file);
