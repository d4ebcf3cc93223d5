/* Whole reads and writes, and the safe opening of paths that a recording names. */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"

void file_close(int *fd); /* leaves -1, and ignores it */
#define AUTO_CLOSE CLEANUP(file_close)

/* As TAKE(), for a descriptor. */
static inline int file_take(int *fd)
{
	const int taken = *fd;

	*fd = -1;
	return taken;
}

/* Opens for reading. A FIFO, device or directory is refused without being opened. */
MUST_CHECK struct error *file_open_regular(const char *path, int *fd);

/* Appends a regular file's contents, /proc and /sys included. Refuses more than `limit` bytes. */
MUST_CHECK struct error *file_read_all(const char *path, size_t limit, struct strbuf *contents);

/*
 * The same for a file or a pipe. A pipe may stay silent for `patience_ms`, and must have a writer
 * already, unless that is FILE_WAIT_FOREVER.
 */
#define FILE_WAIT_FOREVER (-1)
MUST_CHECK struct error *file_read_stream(const char *path, size_t limit, int patience_ms,
					  struct strbuf *contents);

/* Fails if the file ends first. */
MUST_CHECK struct error *file_read_at(int fd, void *bytes, size_t size, uint64_t offset);
MUST_CHECK struct error *file_write(int fd, const void *bytes, size_t size);

/* Copies from one descriptor's position to its end. */
MUST_CHECK struct error *file_copy_rest(int from, int to);

/* $TMPDIR or /tmp, and a nameless file there. */
const char *file_temporary_folder(void);
MUST_CHECK struct error *file_open_temporary(int *fd);

/* With a file for each CPU, a large machine passes the usual limit of 1024 open files. */
void file_raise_open_limit(void);
