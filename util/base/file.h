/* Whole reads and writes, and the safe opening of paths that a recording names. */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"

void file_close(int *fd); /* leaves -1, and ignores it */
#define AUTO_CLOSE CLEANUP(file_close)

/* Opens for reading. A FIFO, device or directory is refused without being opened. */
MUST_CHECK struct error *file_open_regular(const char *path, int *fd);

/* Appends a regular file's contents, /proc and /sys included. Refuses more than `limit` bytes. */
MUST_CHECK struct error *file_read_all(const char *path, size_t limit, struct strbuf *contents);

/* Fails if the file ends first. */
MUST_CHECK struct error *file_read_at(int fd, void *bytes, size_t size, uint64_t offset);
MUST_CHECK struct error *file_write(int fd, const void *bytes, size_t size);

/* A nameless file in $TMPDIR or /tmp. */
MUST_CHECK struct error *file_open_temporary(int *fd);
