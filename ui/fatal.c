/* The one failure that is not a returned error. */
#include "util/base/alloc.h"

#include <stdio.h>

void out_of_memory(void)
{
	fputs("perfscope: out of memory\n", stderr);
	/* Not _exit(): exit handlers restore the terminal and remove half-written files. */
	exit(EXIT_FAILURE);
}
