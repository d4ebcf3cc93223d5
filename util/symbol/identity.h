/*
 * Map records name a file by its inode, and perf's build-id table names it by its path. These tell
 * whether a file or an id belongs to a mapping, where one path has stood for several files.
 */
#pragma once

#include "util/symbol/contents.h"

#define HOW_TO_INSIST "give --symfs / to use it all the same"

/* Opens the file of a mapping that has no id, if it is as it was then. Else -1, and says why. */
int identity_open(const struct dsos *dsos, const struct mmap_record *mmap, uint64_t time,
		  struct error **reason);

/* perf reads ids as it finishes. Whether it read this one from a later file than the mapped one. */
bool identity_was_replaced(const struct dsos *dsos, const struct mmap_record *mmap,
			   const struct build_id *id);

/* Once a container is gone, perf reads the id of our file at that path. Whether it may have. */
bool identity_may_be_hosts(const struct dsos *dsos, const struct mmap_record *mmap,
			   const struct build_id *id);

/* The one of these ids that can be the mapping's; NULL if several can, or none. */
const struct build_id *identity_choose(const struct dsos *dsos, const struct mmap_record *mmap,
				       const struct build_id *ids, size_t count);

/* Whether a copy of the dso's build at this path has more to give: it is there, or not stripped. */
bool identity_is_better_copy(const struct dso *dso, const char *path);
