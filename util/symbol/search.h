/* Finding the files that belong to a dso, and making sure that they do. */
#pragma once

#include "util/symbol/contents.h"

struct file_search {
	const struct dsos *dsos;
	struct build_id wanted; /* of size 0 to accept any */
	struct elf_file *found;
	enum dso_state failure; /* starts as DSO_MISSING */
	struct error *reason;	/* the first failure that is worse than absence */
	struct error *(*open)(struct elf_file *file, const char *path);
};

/* Opens `found`, if the file at this path is the one wanted. */
bool search_try(struct file_search *search, const char *path_format, ...) PRINTF_LIKE(2);

/* The same for a descriptor, which it takes over, and which may be -1. */
bool search_try_open(struct file_search *search, int fd, const char *name);

/* Tries this file in the wanted id's folder of each build-id cache. */
bool search_caches(struct file_search *search, const char *leaf);

/* Tries /usr/lib/debug/.build-id, under --symfs and then on this system, then the caches. */
bool search_debug_folder(struct file_search *search);
bool search_servers(struct file_search *search, enum download kind, const struct dso *dso);

/* These keep the best reason so far, which they take over, and return false. */
bool search_fail(struct file_search *search, enum dso_state failure, struct error *reason);
bool search_unreadable(struct file_search *search, struct error *reason);
bool search_mismatch(struct file_search *search, const char *format, ...) PRINTF_LIKE(2);

/* Unreadable if a system call failed, else a mismatch. */
bool search_reject(struct file_search *search, struct error *reason);

/* Sets the dso's state from a search that found nothing, and says why. */
void search_report(struct file_search *search, struct dso *dso);

void search_deinit(struct file_search *search);
#define AUTO_SEARCH CLEANUP(search_deinit)

static inline struct file_search search_in(const struct dsos *dsos, const struct build_id *wanted,
					   struct elf_file *found)
{
	return (struct file_search){ dsos, *wanted, found, DSO_MISSING, .open = elf_file_open };
}

static inline struct file_search search_for(const struct dso *dso, const struct build_id *wanted,
					    struct elf_file *found)
{
	return search_in(dso->contents->owner, wanted, found);
}
