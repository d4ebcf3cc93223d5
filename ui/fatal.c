#include "ui/fatal.h"

#include "util/base/alloc.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

void out_of_memory(void)
{
	fputs("perfscope: out of memory\n", stderr);
	/* Not _exit(): exit handlers restore the terminal and remove half-written files. */
	exit(EXIT_FAILURE);
}

static void on_bus_error(int number UNUSED)
{
	static const char message[] =
		"perfscope: the recording or a binary shrank while it was read, or its disk failed\n";

	while (write(STDERR_FILENO, message, sizeof(message) - 1) == 0)
		continue;
	_exit(EXIT_FAILURE);
}

void fatal_catch_shrinking_files(void)
{
	signal(SIGBUS, on_bus_error);
}
