/* The maps that a sample's addresses lie in, and records that tell a reader of maps and ids. */
#pragma once

#include "util/callchain/stacks.h"
#include "util/inject/rewriter.h"

/* The owner sets the first two. */
struct hit_maps {
	struct session *session;
	enum unwinder unwinder;
	struct stacks *stacks; /* NULL until a stack copy comes */
	struct table seen;
	uint64_t epoch; /* raising it makes every map new again */

	const struct thread *thread;
	VECTOR(const struct map *) fresh;
};

/*
 * Sets `thread` and `fresh`: the maps of a sample's address, stack and branches that its process
 * had not hit before. Any other record has none, but for a sample's late user part.
 */
void hit_maps_find(struct hit_maps *hits, const struct record *record);
void hit_maps_deinit(struct hit_maps *hits);

/* An MMAP2 with the time, task and event of `moment`. An id takes the place of the inode. */
void pack_map(struct strbuf *out, const struct mmap_record *map, enum cpu_mode mode,
	      const struct record *moment);

/* Adds to a file's table of build ids, or to a pipe's records. */
void announce_build_id(struct rewritten_header *header, struct strbuf *out, const char *path,
		       enum cpu_mode mode, const struct build_id *id);
