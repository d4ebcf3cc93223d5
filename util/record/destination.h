/*
 * Where a recording goes. A file keeps a temporary name until the recording has really begun, and
 * is locked until it ends. One that cannot have or keep its name gets a spare name beside it.
 */
#pragma once

#include "util/base/notes.h"
#include "util/base/parallel.h"
#include "util/base/whole-file.h"

struct destination {
	struct whole_file file; /* only its fd and name are set for standard output */
	bool is_stream;		/* it cannot be rewound, so it takes the pipe format */
	bool is_stdout;
	struct error *displacement; /* why it has a spare name, or NULL */

	int discarded; /* the previous NAME.old, while `discarding` frees its blocks */
	struct worker discarding;
};

/* "-" is standard output. Refuses a file that another recorder is writing. */
MUST_CHECK struct error *destination_open(struct destination *destination, const char *path);

/* Gives the file its name, and keeps the one that had it as NAME.old. */
void destination_commit(struct destination *destination);

/* After the last write. Fails if the recording needed a spare name, and says which. */
MUST_CHECK struct error *destination_finish(const struct destination *destination,
					    struct notes *notes);

/* Removes a file that was never committed. */
void destination_deinit(struct destination *destination);
