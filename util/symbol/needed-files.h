/*
 * The files that a dso's names come from, and where under --symfs each would be found again. Lists
 * of symbols are written anew from what was read, so nothing else that is in their files gets out.
 */
#pragma once

#include "util/symbol/dso.h"

struct belonging {
	char *place;
	char *source;	     /* NULL for a file that is only in memory */
	struct strbuf image; /* its bytes in that case */
};

struct belongings {
	VECTOR(struct belonging) list;
	struct strbuf kallsyms;		/* the kernel's and its modules' lines, for one file */
	VECTOR(const char *) unchecked; /* places where a reader takes any file that it finds */
};

/* False if the dso needs a file that is not to be had, or must not be packed. */
bool belongings_add(struct belongings *belongings, struct dso *dso);

/* After the last dso. */
void belongings_finish(struct belongings *belongings);
void belongings_deinit(struct belongings *belongings);
