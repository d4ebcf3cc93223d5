/* Calls through the x86-64 trampoline of CPython 3.12's -X perf, and lists it in a JIT map. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void trampoline(long, long, long, void (*)(void));

/* The section by which CPython is known. */
volatile long total __attribute__((section(".PyRuntime")));

static void spin(void)
{
	for (long i = 0; i < 100000000; i++)
		total += i;
}

int main(void)
{
	static const unsigned char code[] = { 0x48, 0x83, 0xec, 0x08, 0xff, 0xd1,
					      0x48, 0x83, 0xc4, 0x08, 0xc3 };
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	FILE *map = fopen(path, "w");

	if (!map)
		return 1;
	fprintf(map, "%lx %zx py::work\n", (unsigned long)page, sizeof(code));
	fclose(map);
	((trampoline *)memcpy(page, code, sizeof(code)))(0, 0, 0, spin);
	return total < 0;
}
