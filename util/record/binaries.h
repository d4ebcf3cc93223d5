/* The files that a recording maps: their ids, which of them its samples hit, and their saving. */
#pragma once

#include "util/record/hit-pages.h"
#include "util/record/jit-files.h"
#include "util/record/lent-files.h"

struct code_span {
	uint64_t start, end;
	struct mapped_binary *binary;
};

#define RECENT_CONTAINERS 8

struct binaries {
	struct arena arena;
	VECTOR(struct mapped_binary *) list;
	struct table by_file;		/* the latest for each path and inode */
	struct table by_path;		/* the one that perf is told of */
	struct table by_holder;		/* those to save when the process that brought them ends */
	VECTOR(struct code_span) spans; /* of binaries that are not yet hit */
	struct hit_pages hits;
	bool all_count_as_hit;
	bool is_lasting; /* for the owner to set: it runs for days, and seldom writes a file */
	bool puts_ids_in_maps, skips_jit_files;	 /* for the owner to set */
	pid_t container_pids[RECENT_CONTAINERS]; /* processes with another root */
	size_t container_count;
	int most_descriptors;

	uint64_t latest_time;  /* of any record */
	uint64_t clock_offset; /* from that to the time of day, at most; 0 if not yet known */
	uint64_t last_round, next_hits, next_jit; /* monotonic */

	struct lent_files *lent; /* for the owner to set; may be NULL */
	struct saver saver;
	struct jit_files jit_files;
};

/* Nothing is saved if `cache` is NULL. A zeroed one may be given to binaries_deinit() too. */
void binaries_init(struct binaries *binaries, const char *cache, bool all_count_as_hit);
void binaries_deinit(struct binaries *binaries);

/*
 * Takes in any record, and appends BUILD_ID records to `announcements` for a file that is new. If
 * its path stood for another binary before, puts the id into a map record's own `bytes` too.
 */
void binaries_see_record(struct binaries *binaries, const struct record *record, void *bytes,
			 struct strbuf *announcements);

/* After each pass over the rings: has what was hit by now saved. */
void binaries_end_round(struct binaries *binaries);

/* Decides which were hit, once all records have been seen. */
void binaries_settle(struct binaries *binaries, struct notes *notes);

/* If it is lasting, a file that its path leads to is saved only by this, if it was hit. */
void binaries_save_hits(struct binaries *binaries);

/* These two deal with those that were hit. */
void binaries_describe(struct binaries *binaries, struct strbuf *build_id_table);
void binaries_finish_saving(struct binaries *binaries, struct notes *notes);
