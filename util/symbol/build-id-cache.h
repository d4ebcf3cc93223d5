/*
 * perf's build-id cache. A binary is kept as CACHE/ITS/PATH/ID/elf, and found through the link
 * CACHE/.build-id/XX/REST to that folder. Paths that these functions return are the caller's to
 * free.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/build-id.h"

#include <sys/stat.h>

#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"
#define VDSO32_NAME "[vdso32]"

#define CACHE_FILE_LIMIT (UINT64_C(8) << 30)

/* `chosen` if it is not NULL, else $PERF_BUILDID_DIR, else ~/.debug. NULL without a home. */
char *build_id_cache_folder(const char *chosen);

/* FOLDER/.build-id/XX/REST, then the suffix. The id is not empty. */
char *build_id_path(const char *folder, const struct build_id *id, const char *suffix);

/* Of size 0 unless the text is that many hexadecimal digits, in pairs, and they fit. */
struct build_id build_id_parse(const char *digits, size_t length);

/* An id of size 0 if the file has none. */
MUST_CHECK struct error *build_id_of_file(const char *path, struct build_id *id);

/* An open file on its way into the cache. */
struct cache_file {
	const char *name; /* in the recording */
	struct build_id id;
	const char *leaf; /* "elf", "debug", "vdso" or "jit" */
	int fd;
	struct stat status; /* when it got its id */
	bool may_link;	    /* its name leads to it, and nobody rewrites it */
	bool grows;	    /* a JIT's file, which may be added again when it has changed */
	bool replaces;	    /* it is stored even if the cache has such a file */
};

/* False too if the cache has only a smaller file, such as a stripped copy. */
bool build_id_cache_has(const char *cache, const struct cache_file *file);
MUST_CHECK struct error *build_id_cache_add_file(const char *cache, const struct cache_file *file);

/* The running kernel's; the first gives its id. Symbols with hidden addresses are not kept. */
MUST_CHECK struct error *build_id_cache_add_kallsyms(const char *cache, struct build_id *id);
MUST_CHECK struct error *build_id_cache_add_vdso(const char *cache);

/* The file appears whole or not at all, and is private, since kernel addresses are secrets. */
MUST_CHECK struct error *build_id_cache_write(const char *path, const void *bytes, size_t size);
