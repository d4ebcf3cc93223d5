/* The small text files of /sys and /proc, any of which may be missing. */
#pragma once

#include "util/base/arena.h"
#include "util/base/strbuf.h"

#include <glob.h>

/* /sys, or $SYSFS_PATH as in perf. */
const char *sysfs_root(void);

/* Replaces `text` by the file's, without its last newline. False and empty if it cannot be read. */
bool system_text(struct strbuf *text, const char *path_format, ...) PRINTF_LIKE(2);

/* The file's number, or `absent`. */
int64_t system_number(int64_t absent, const char *path_format, ...) PRINTF_LIKE(2);

/* In a file of "key: value" lines, the first value whose key ends in `key`. */
bool system_field(struct strbuf *value, const char *path, const char *key);

/* The paths that match, sorted. */
glob_t system_glob(const char *pattern_format, ...) PRINTF_LIKE(1);
#define AUTO_GLOB CLEANUP(globfree)

/* The number that ends a path such as ".../node12". */
uint64_t path_last_number(const char *path);
