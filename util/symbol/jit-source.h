/* Where a process's JIT map or jitdump is to be had, and whether it is that process's. */
#pragma once

#include "util/base/error.h"

#include <sys/stat.h>

#define JIT_MAP_FOLDER "/tmp"
#define JIT_LEAF "jit" /* its name in the build-id cache */

struct dso;

/* The caller frees it. */
char *jit_map_path(pid_t pid);

/* Whether a mapping of this name is memory that no file backs. */
bool jit_may_fill(const char *path);

/* Whether the file was last written before a process started, and so is left from another. */
bool jit_file_is_older(const struct stat *status, uint64_t process_start);

/* Anyone can write to /tmp, but only root and a process's own user may name its code. */
static inline bool jit_map_may_belong_to(uid_t owner, uid_t process_user)
{
	return !owner || owner == process_user;
}

/* Sets the dso's `text_path`. ERR_UNSUPPORTED means that the file is another's. */
MUST_CHECK struct error *jit_source_find(struct dso *dso);
