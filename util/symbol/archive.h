/*
 * A recording packed with the files that name its addresses. They go in a folder beside it, laid
 * out as --symfs expects, which is used unasked: see unpacked.h.
 */
#pragma once

#include "util/symbol/dso.h"

struct archive_summary {
	VECTOR(char *) names; /* of all its files, not printable */
	size_t files;	      /* those with symbols */
	uint64_t size;
};

void archive_summary_deinit(struct archive_summary *summary);

/*
 * Writes a .tar.gz of the recording, a file or a directory, and of what these dsos need. A dso that
 * cannot be packed gets a note. The summary starts zeroed.
 */
MUST_CHECK struct error *archive_write(const char *output, const struct recording *recording,
				       struct dso *const *dsos, size_t count, struct notes *notes,
				       struct archive_summary *summary);
