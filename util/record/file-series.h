/* Files that are named by the time of day, of which only the latest are kept. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

/* A zeroed one is empty. */
struct file_series {
	unsigned most; /* 0 keeps them all */
	size_t count;  /* of all that were added */
	uint64_t last_stamp;
	VECTOR(char *) kept;
};

void file_series_deinit(struct file_series *series);

/* A path that is free: PREFIX, the local time to a hundredth of a second, and SUFFIX. */
char *file_series_name(struct file_series *series, const char *prefix, const char *suffix);

/* Counts a finished file in, and removes the oldest if there are too many. */
MUST_CHECK struct error *file_series_add(struct file_series *series, const char *path);
