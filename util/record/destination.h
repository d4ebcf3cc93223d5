/* Where a recording goes. A file keeps a temporary name until the recording has really begun. */
#pragma once

#include "util/base/error.h"
#include "util/base/parallel.h"

struct destination {
	int fd;
	const char *name; /* for messages */
	bool is_stream;	  /* it cannot be rewound, so it takes the pipe format */
	bool is_stdout;
	char *path, *temporary_path; /* NULL unless it is a regular file */

	int discarded; /* the previous NAME.old, while `discarding` frees its blocks */
	struct task discarding;
};

/* "-" is standard output. */
MUST_CHECK struct error *destination_open(struct destination *destination, const char *path);

/* Gives the file its name, and keeps the one that had it as NAME.old. */
MUST_CHECK struct error *destination_commit(struct destination *destination);

/* Removes a file that was never committed. */
void destination_deinit(struct destination *destination);
