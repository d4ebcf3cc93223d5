/* The dsos of a session, by path. */
#pragma once

#include "util/symbol/contents.h"

struct known_path {
	const char *path;
	VECTOR(struct build_id) build_ids; /* from the recording's table */
	VECTOR(struct dso *) dsos;
};

/* Equal paths give one pointer, and one `path` in it. */
struct known_path *dsos_know_path(struct dsos *dsos, const char *path);

struct dso *dsos_add(struct dsos *dsos, enum dso_kind kind, const char *path);

/* A new dso for the record that first maps it. */
struct dso *dsos_add_mapped(struct dsos *dsos, enum dso_kind kind, struct known_path *known,
			    const struct mmap_record *mmap);
