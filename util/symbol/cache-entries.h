/*
 * What a build-id cache holds, and its removal. Entries are found without following links, and are
 * reached only by paths that cannot lead out of the cache.
 */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/build-id-cache.h"

struct cache_entry {
	char *folder; /* in the cache: ITS/PATH/ID */
	char *name;   /* as recordings have it: /ITS/PATH, or [vdso] */
	struct build_id id;
	uint64_t size; /* without hard links to files elsewhere, which take no room of their own */
	int64_t last_use; /* when a file of it was last read or written, in seconds */
	bool is_removed;
};

struct cache_entries {
	char *path;
	int root;			 /* -1 if there is no cache yet */
	VECTOR(struct cache_entry) list; /* by name */
	uint64_t size;
};

/* They need cache_entries_deinit() after a failure too. */
MUST_CHECK struct error *cache_entries_read(struct cache_entries *entries, const char *cache);
void cache_entries_deinit(struct cache_entries *entries);

MUST_CHECK struct error *cache_entries_remove(struct cache_entries *entries,
					      struct cache_entry *entry);

/* Removes entries, the longest unused first, until the rest take at most this many bytes. */
MUST_CHECK struct error *cache_entries_trim(struct cache_entries *entries, uint64_t size);

/* Before a file is stored: removes the links through which it would land outside the cache. */
void cache_drop_stray_links(const char *cache, const struct cache_file *file);

/* Whether a reader would find a binary or a kernel's symbols under this id. */
bool cache_serves(const char *cache, const struct build_id *id);
