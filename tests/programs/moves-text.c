/* Copies the pages of work() to anonymous memory at the same address, says so, and runs it. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES_SIZE 0x10000

static volatile unsigned long total;

__attribute__((noinline, section("own_pages"), aligned(PAGES_SIZE))) static void work(long turns)
{
	for (long i = 0; i < turns; i++)
		total = total * 3 + 1;
}

/* The section ends on a page boundary, so that no other code is moved from under main(). */
__asm__(".pushsection own_pages, \"ax\"\n.subsection 1\n.balign 0x10000\n.popsection");

int main(int argc, char **argv)
{
	static char saved[PAGES_SIZE];
	void *pages = (void *)work;

	memcpy(saved, pages, PAGES_SIZE);
	if (argc != 2 || mmap(pages, PAGES_SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != pages)
		return 1;
	memcpy(pages, saved, PAGES_SIZE);
	if (mprotect(pages, PAGES_SIZE, PROT_READ | PROT_EXEC) || write(1, "\n", 1) != 1)
		return 1;
	work(strtol(argv[1], NULL, 10));
	return 0;
}
