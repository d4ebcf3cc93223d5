/* Preloaded, it fails libdw's allocation number $FAILING, and says when there are not so many. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static long countdown;

__attribute__((constructor)) static void start(void)
{
	countdown = strtol(getenv("FAILING") ?: "0", NULL, 10);
}

__attribute__((destructor)) static void end(void)
{
	if (countdown > 0)
		fputs("none failed\n", stderr);
}

static bool fails(const void *caller)
{
	Dl_info library;

	if (countdown <= 0 || !dladdr(caller, &library) || !strstr(library.dli_fname, "/libdw") ||
	    --countdown)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}
