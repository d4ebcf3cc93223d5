/* Preloaded, it causes the fault that $FAULT names, as a binary is opened or a file is made. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool is_asked(const char *fault)
{
	const char *asked = getenv("FAULT");

	return asked && !strcmp(asked, fault);
}

static void write_with_errno(volatile char *volatile place, int cause)
{
	errno = cause;
	place[8] = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

unsigned elf_version(unsigned version);

unsigned elf_version(unsigned version)
{
	if (is_asked("unchecked"))
		write_with_errno(NULL, ENOMEM);
	if (is_asked("null"))
		write_with_errno(NULL, ENOENT);
	if (is_asked("wild"))
		write_with_errno(mmap(NULL, 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
				 ENOMEM);
	if (is_asked("sent")) {
		errno = ENOMEM;
		raise(SIGSEGV);
	}
	if (is_asked("asserted") || is_asked("aborted")) {
		errno = is_asked("asserted") ? ENOMEM : ENOENT;
		abort();
	}
	if (is_asked("shrunk"))
		write_with_errno(
			mmap(NULL, 16, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0), 0);
	return ((unsigned (*)(unsigned))dlsym(RTLD_NEXT, "elf_version"))(version);
}

static int make_file(char *template, int flags)
{
	const int fd = ((int (*)(char *, int))dlsym(RTLD_NEXT, "mkostemp"))(template, flags);

	if (is_asked("terminated"))
		raise(SIGTERM);
	return fd;
}

int mkostemp(char *template, int flags)
{
	return make_file(template, flags);
}

int mkostemp64(char *template, int flags)
{
	return make_file(template, flags);
}
