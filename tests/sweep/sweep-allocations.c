/*
 * Usage: sweep-allocations COMMAND...
 * Runs a perfscope command with its first allocation failing, then with its second, and so on until
 * a run meets no failure. After each run it prints "@@ NUMBER STATUS". The linker's --wrap sends
 * perfscope's own calls here; those of shared libraries are left alone.
 */
#include "tests/perfscope-main.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define HANG_SECONDS 60
#define KILLED_BY 128

/*
 * Allocations left before the failure; NULL once the command has returned. A wrapper has no other
 * way to it than a global.
 */
static atomic_long *countdown;

static bool fails(void)
{
	if (!countdown || atomic_fetch_sub(countdown, 1) != 1)
		return false;
	errno = ENOMEM;
	return true;
}

#define WRAP(type, name, failure, parameters, arguments)            \
	type __real_##name parameters;                              \
	type __wrap_##name parameters;                              \
	type __wrap_##name parameters                               \
	{                                                           \
		return fails() ? failure : __real_##name arguments; \
	}

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(char *, strndup, NULL, (const char *text, size_t limit), (text, limit))
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list values), (text, format, values))

/* Running out of memory ends the process in mid-work, and what was in use then is no leak. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return countdown != NULL;
}

static int run_apart(int argc, char **argv)
{
	const pid_t child = fork();
	int status;

	if (child == 0) {
		alarm(HANG_SECONDS);
		status = perfscope_main(argc, argv);
		countdown = NULL;
		exit(status);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		abort();
	return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	countdown = mmap(NULL, sizeof(*countdown), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (countdown == MAP_FAILED || dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
		return EXIT_FAILURE;
	for (long number = 1; *countdown <= 0; number++) {
		*countdown = number;
		dprintf(STDOUT_FILENO, "@@ %ld %d\n", number, run_apart(argc, argv));
	}
	countdown = NULL;
	return EXIT_SUCCESS;
}
