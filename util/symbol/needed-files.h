/*
 * The files that a dso's names come from, and where under --symfs each would be found again. Lists
 * of symbols are written anew from what was read, so nothing else that is in their files gets out.
 */
#pragma once

#include "util/symbol/dso.h"

struct needed_file {
	char *place;
	char *source;	     /* NULL for a file that is only in memory */
	struct strbuf image; /* its bytes in that case */
};

struct needed_files {
	VECTOR(struct needed_file) list;
	struct strbuf kallsyms;		/* the kernel's and its modules' lines, for one file */
	VECTOR(const char *) unchecked; /* places where a reader takes any file that it finds */
};

/* False if the dso needs a file that is not to be had, or must not be packed. */
bool needed_files_add(struct needed_files *files, struct dso *dso);

/* After the last dso. */
void needed_files_finish(struct needed_files *files);
void needed_files_deinit(struct needed_files *files);
