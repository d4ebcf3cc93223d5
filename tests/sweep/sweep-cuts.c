/*
 * Usage: sweep-cuts FILE COMMAND...
 * Runs a perfscope command, shortens FILE by a byte, and so on until the file is empty. After each
 * run it prints "@@ SIZE STATUS".
 */
#include "tests/perfscope-main.h"
#include "util/base/alloc.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct stat file;

	if (argc < 3 || stat(argv[1], &file))
		return EXIT_FAILURE;
	for (off_t size = file.st_size; size >= 0; size--) {
		/* A command reorders its words. */
		AUTO_FREE char **words = xmemdup(argv + 1, (size_t)argc * sizeof(*argv));

		if (truncate(argv[1], size))
			return EXIT_FAILURE;
		dprintf(STDOUT_FILENO, "@@ %lld %d\n", (long long)size,
			perfscope_main(argc - 1, words));
	}
	return EXIT_SUCCESS;
}
