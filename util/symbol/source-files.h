/* The text of the source files that debug info names, and whether it is still what was compiled. */
#pragma once

#include "util/base/arena.h"
#include "util/base/table.h"
#include "util/base/vector.h"
#include "util/symbol/dso.h"

/* For sources that have moved: `strip` leading folders of a path give way to `prefix`. */
struct source_prefix {
	const char *prefix; /* NULL if not given */
	unsigned strip;
};

enum source_state {
	SOURCE_MISSING,
	SOURCE_FOUND,
	SOURCE_NEWER,	  /* than the binary, and there is no checksum to tell more */
	SOURCE_DIFFERENT, /* by the checksum in the debug info */
};

struct source_file {
	const struct dso *dso;
	const char *path; /* as the debug info gives it */
	enum source_state state;
	struct strbuf text;
	VECTOR(size_t) starts; /* of its lines */
};

/* Each file is read once. Set `moved`, and zero the rest. */
struct source_files {
	struct source_prefix moved;
	struct table by_path;
	struct table lacking; /* the dsos whose missing files have been warned of */
};

void source_files_deinit(struct source_files *files);

/*
 * `path` is from the source frames of the dso address. It is sought under the prefix, under
 * --symfs, where it was compiled, and by debuginfod. One that is missing or stale costs a note.
 */
const struct source_file *source_files_get(struct source_files *files, struct dso *dso,
					   uint64_t address, const char *path);

/* Printable, with tabs expanded. Lines count from 1. NULL if there is no such line. */
const char *source_file_line(const struct source_file *file, uint32_t number, struct arena *arena);
