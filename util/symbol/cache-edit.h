/* Changes to a build-id cache, by the names of files. */
#pragma once

#include "util/symbol/cache-entries.h"

enum cache_action {
	CACHE_ADD,
	CACHE_UPDATE, /* adds, in place of what has the same id */
	CACHE_REMOVE, /* what has the file's id */
	CACHE_PURGE,  /* all that has its path; the file need not exist */
};

/* `root` is the folder of the process whose path it is, or -1 for our own. */
MUST_CHECK struct error *cache_edit(const char *cache, enum cache_action action, const char *path,
				    int root);
