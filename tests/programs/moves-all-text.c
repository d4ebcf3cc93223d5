/* Puts an anonymous copy in the place of its whole text segment, says so, and runs on in it. */
#define _GNU_SOURCE
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern char text_start[] __asm__("_init"), etext[];
static volatile unsigned long total;

__attribute__((noinline)) static void work(void)
{
	for (;;)
		total = total * 3 + 1;
}

int main(void)
{
	char *start = text_start - (uintptr_t)text_start % (uintptr_t)getpagesize();
	const size_t size = (size_t)(etext - start);
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (copy == MAP_FAILED ||
	    mprotect(memcpy(copy, start, size), size, PROT_READ | PROT_EXEC) ||
	    mremap(copy, size, size, MREMAP_FIXED | MREMAP_MAYMOVE, start) != start ||
	    write(1, "\n", 1) != 1)
		return 1;
	work();
}
