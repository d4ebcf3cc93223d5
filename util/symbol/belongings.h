/* The files that a dso's names come from, and where under --symfs each would be found again. */
#pragma once

#include "util/symbol/dso.h"

struct belonging {
	char *place;
	char *source;	   /* NULL for a file that is only in memory */
	const void *image; /* which lasts as long as the dso */
	size_t size;
};

struct belongings {
	VECTOR(struct belonging) list;
};

/* Adds nothing for a dso that needs no file, or whose file is not to be had. */
void belongings_add(struct belongings *belongings, struct dso *dso);
void belongings_deinit(struct belongings *belongings);
