/*
 * perf's build-id cache. A binary is kept as CACHE/ITS/PATH/ID/elf, and found through the link
 * CACHE/.build-id/XX/REST to that folder. Paths that these functions return are the caller's to
 * free.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/build-id.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"

/* `chosen` if it is not NULL, else $PERF_BUILDID_DIR, else ~/.debug. NULL without a home. */
char *build_id_cache_folder(const char *chosen);

/* FOLDER/.build-id/XX/REST, then the suffix. The id is not empty. */
char *build_id_path(const char *folder, const struct build_id *id, const char *suffix);

/* An id of size 0 if the file has none. */
MUST_CHECK struct error *build_id_of_file(const char *path, struct build_id *id);

/*
 * Each keeps what is in the cache already, and does nothing for an id of size 0. `path` is the
 * binary's name in the recording, and `source` where it can be read now.
 */
MUST_CHECK struct error *build_id_cache_add_binary(const char *cache, const char *path,
						   const char *source, const struct build_id *id);

/* The running kernel's, whose id they give. Symbols with hidden addresses are not kept. */
MUST_CHECK struct error *build_id_cache_add_kallsyms(const char *cache, struct build_id *id);
MUST_CHECK struct error *build_id_cache_add_vdso(const char *cache, struct build_id *id);
