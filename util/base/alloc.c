#include "util/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define HUGE_PAGE_SIZE (2 * MIB)
#define WORTH_POPULATING (32 * KIB)

void *allocated(void *pointer)
{
	if (!pointer)
		out_of_memory();
	return pointer;
}

void allocations_check(const int *watch UNUSED)
{
	if (errno == ENOMEM)
		out_of_memory();
}

void *xmalloc(size_t size)
{
	return allocated(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xreallocarray(void *pointer, size_t count, size_t size)
{
	return allocated(reallocarray(pointer, MAX(count, 1), MAX(size, 1)));
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xstrndup(const char *text, size_t limit)
{
	return allocated(strndup(text, limit));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return allocated(length < 0 ? NULL : text);
}

size_t memory_limit(void)
{
	struct rlimit space, data;

	if (getrlimit(RLIMIT_AS, &space) || getrlimit(RLIMIT_DATA, &data))
		return SIZE_MAX;
	return MIN(MIN(space.rlim_cur, data.rlim_cur), SIZE_MAX);
}

void *xmalloc_dense(size_t size)
{
	/* Aligning takes more address space. */
	if (size >= HUGE_ALLOCATION && !memory_is_limited()) {
		void *bytes =
			allocated(aligned_alloc(HUGE_PAGE_SIZE, roundup(size, HUGE_PAGE_SIZE)));

		madvise(bytes, size, MADV_HUGEPAGE);
		return bytes;
	}

	char *bytes = xmalloc(size);

	if (size >= WORTH_POPULATING) {
		const int earlier = errno;
		const size_t skipped = -(uintptr_t)bytes % (size_t)getpagesize();

		madvise(bytes + skipped, size - skipped, MADV_POPULATE_WRITE);
		errno = earlier;
	}
	return bytes;
}

void *xcalloc_dense(size_t size)
{
	return memset(xmalloc_dense(size), 0, size);
}
