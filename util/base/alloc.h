/*
 * Allocation that never returns NULL. No analysis can go on without memory, so exhaustion ends the
 * program in one place. A size that comes from a file is checked before it gets here.
 */
#pragma once

#include "util/base/compiler.h"

#include <errno.h>
#include <stdlib.h>

/* Supplied by the program (ui/cli/fatal.c), because util/ does not print. */
_Noreturn void out_of_memory(void);

/* Returns a library's fresh allocation, unless it failed. */
__attribute__((returns_nonnull)) void *allocated(void *pointer);

/*
 * libelf, libdw and libtraceevent report a failed allocation as damaged or absent data, but errno
 * tells. This ends the program if one fails between here and the end of the block. The block must
 * start no thread, since the work goes on without one that does not fit.
 */
#define WATCH_ALLOCATIONS CLEANUP(allocations_check) UNUSED int watch_ = (errno = 0)
void allocations_check(const int *watch);

__attribute__((returns_nonnull)) void *xmalloc(size_t size);
__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *pointer, size_t count, size_t size);
__attribute__((returns_nonnull)) void *xmemdup(const void *bytes, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t limit);
__attribute__((returns_nonnull)) char *xasprintf(const char *format, ...) PRINTF_LIKE(1);

/* As by ulimit -v or -d; SIZE_MAX if there is none. */
size_t memory_limit(void);

/* Address space then counts for more than speed. */
static inline bool memory_is_limited(void)
{
	return memory_limit() != SIZE_MAX;
}

/*
 * From this size on, memory comes in huge pages. A virtual machine often has to get those from its
 * host first, which a short run would not earn back.
 */
#define HUGE_ALLOCATION (8 * MIB)

/* Memory, all of which will be used. It is faulted in at once, which is cheaper than page by page.
 */
__attribute__((returns_nonnull)) void *xmalloc_dense(size_t size);
__attribute__((returns_nonnull)) void *xcalloc_dense(size_t size);

/* One zeroed object. */
#define NEW(type) ((type *)xcalloc(1, sizeof(type)))

static inline void free_cleanup(void *variable)
{
	free(*(void **)variable);
}
#define AUTO_FREE CLEANUP(free_cleanup)
