/* What the wall time would be if some functions or processes took another time. */
#pragma once

#include "util/path/path.h"
#include "util/path/scaling.h"

/* A zeroed list is empty. */
struct what_ifs {
	VECTOR(struct what_if) list;
	struct arena arena;
};

/* Adds one NAME=PERCENT. Fails with ERR_USAGE. */
MUST_CHECK struct error *what_ifs_parse(struct what_ifs *what_ifs, const char *text);
void what_ifs_deinit(struct what_ifs *what_ifs);

/* With all of them at once. Fails if one names nothing in the graph. */
MUST_CHECK struct error *path_estimate(const struct critical_path *path,
				       const struct what_ifs *what_ifs, uint64_t *length);

#define MOST_PATH_GAINS 4

/* One of the path's largest functions or processes. */
struct path_gain {
	struct what_if what_if; /* that it took no time */
	uint64_t on_path, estimated_length;
};

struct path_gains {
	struct path_gain list[MOST_PATH_GAINS]; /* the greatest gain first */
	size_t count;
};

/* The frames must have been resolved. */
void path_gains_find(struct path_gains *gains, const struct critical_path *path);
