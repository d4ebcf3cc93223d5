/* The binaries that a recording maps: their build ids, and which of them its samples hit. */
#pragma once

#include "util/base/notes.h"
#include "util/data/record.h"

struct code_span {
	uint64_t start, end;
	struct mapped_binary *binary;
};

/* A zeroed one is empty. */
struct binaries {
	struct arena arena;
	VECTOR(struct mapped_binary *) list;
	struct table by_path;
	VECTOR(struct code_span) spans;
	struct table hit_pages;
};

void binaries_deinit(struct binaries *binaries);

/*
 * Takes in a map record, and appends a BUILD_ID record to `announcements` if its binary is new. If
 * the path stood for another binary before, puts the id into the record's own `bytes` instead.
 */
void binaries_see_map(struct binaries *binaries, const struct record *record, void *bytes,
		      struct strbuf *announcements);
void binaries_see_sample(struct binaries *binaries, const struct sample *sample);

/* Decides which were hit, once all records have been seen. */
void binaries_settle(struct binaries *binaries, bool all_count_as_hit, struct notes *notes);

/* These two deal with those that were hit. */
void binaries_describe(const struct binaries *binaries, struct strbuf *build_id_table);
void binaries_store(const struct binaries *binaries, const char *cache, struct notes *notes);
