/*
 * A recording packed with the files that name its addresses. They go in a folder beside it, laid
 * out as --symfs expects, which is used unasked.
 */
#pragma once

#include "util/symbol/dso.h"

struct archive_summary {
	size_t files;
	uint64_t size;
};

/* Writes a .tar.gz of the recording, a file or a directory, and of what these dsos need. A dso that
 * cannot be packed gets a note. */
MUST_CHECK struct error *archive_write(const char *output, const char *recording,
				       struct dso *const *dsos, size_t count, struct notes *notes,
				       struct archive_summary *summary);

/* The folder that was unpacked with a recording, or NULL if there is none. The caller frees it. */
char *archive_find_symbols(const char *recording);
