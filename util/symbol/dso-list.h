/* The dsos of a session, by path. */
#pragma once

#include "util/symbol/contents.h"

struct known_path {
	VECTOR(struct build_id) build_ids; /* from the recording's table */
	VECTOR(struct dso *) dsos;
	bool is_of_file; /* known files or builds point to it */
	char path[];
};

void known_path_destroy(struct known_path *known);

/* A build under one path, or under one file name in any folder. */
struct named_build {
	const struct known_path *name;
	struct build_id id;
	uint64_t part_start;
	struct dso *dso;
};

/* Equal paths give one pointer, and one `path` in it. */
struct known_path *dsos_know_path(struct dsos *dsos, const char *path);

struct dso *dsos_add(struct dsos *dsos, enum dso_kind kind, const char *path);
void dso_destroy(struct dso *dso);

/* A new dso for the record that first maps it. */
struct dso *dsos_add_mapped(struct dsos *dsos, enum dso_kind kind, struct known_path *known,
			    const struct mmap_record *mmap);
