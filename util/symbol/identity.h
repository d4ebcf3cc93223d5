/*
 * Map records name a file by its inode, and perf's build-id table names it by its path. These tell
 * whether an id belongs to a mapping, where one path has stood for several files.
 */
#pragma once

#include "util/symbol/contents.h"

/* Records made from /proc have no generation, and old ones no identity at all. */
bool identity_may_equal(const struct file_identity *a, const struct file_identity *b);

void identity_set_period(struct dsos *dsos, const struct recording *recording);

/* Whether the file at the dso's path took the mapped one's place while the recording ran. */
bool identity_was_replaced(const struct dso *dso);

/* The one of these ids that can be the dso's; NULL if several can, or none. */
const struct build_id *identity_choose(const struct dso *dso, const struct build_id *ids,
				       size_t count);
