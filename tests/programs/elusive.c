/*
 * Runs code whose file is hard to get hold of; argv[1] picks how. It prints a line once the code is
 * mapped, and then runs it until standard input ends, and for 50 ms in any case.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

#ifndef WORK
#define WORK work
#endif

#define CODE_SIZE 256
#define READ_EXEC (PROT_READ | PROT_EXEC)

/* It refers to nothing, so it runs wherever it is copied or mapped. */
__attribute__((noinline)) void WORK(void)
{
	for (volatile int step = 0; step < 1000000; step++)
		;
}

static void run(void *code)
{
	struct pollfd input = { STDIN_FILENO, POLLIN };

	puts("ready");
	fflush(stdout);
	for (const clock_t end = clock() + CLOCKS_PER_SEC / 20;
	     clock() < end || !poll(&input, 1, 0);)
		((void (*)(void))code)();
}

static char *compile(void)
{
	char *code =
		mmap(NULL, CODE_SIZE, READ_EXEC | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, WORK, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	return code;
}

static void write_map(const char *code, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	FILE *map = fopen(path, "w");

	fprintf(map, "%lx %x %s\n", (unsigned long)code, CODE_SIZE, name);
	fclose(map);
}

static void write_dump(const char *code, const char *name)
{
	const uint32_t pid = (uint32_t)getpid(), name_size = (uint32_t)strlen(name) + 1;
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header), 0, 0, pid };
	const struct {
		uint32_t kind, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t vma, address, code_size, index;
	} load = { 0,
		   sizeof(load) + name_size + CODE_SIZE,
		   1,
		   pid,
		   pid,
		   (uintptr_t)code,
		   (uintptr_t)code,
		   CODE_SIZE };
	char path[64];

	snprintf(path, sizeof(path), "/tmp/jit-%u.dump", pid);

	FILE *dump = fopen(path, "w+");

	fwrite(header, sizeof(header), 1, dump);
	fwrite(&load, sizeof(load), 1, dump);
	fwrite(name, name_size, 1, dump);
	fwrite(code, CODE_SIZE, 1, dump);
	fflush(dump);
	if (mmap(NULL, sizeof(header), READ_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		abort();
	fclose(dump);
}

static void run_jit(const char *mode, const char *name)
{
	char *code = compile();

	if (!strcmp(mode, "map"))
		write_map(code, name);
	if (!strcmp(mode, "dump"))
		write_dump(code, name);
	run(code);
	if (!strcmp(mode, "map-at-exit"))
		write_map(code, name);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "plain";

	if (!strcmp(mode, "plain")) {
		run(WORK);
	} else if (!strcmp(mode, "unlink")) {
		void *library = dlopen(argv[2], RTLD_NOW);

		unlink(argv[2]);
		run(dlsym(library, "work"));
	} else if (!strcmp(mode, "memfd")) {
		const int image = memfd_create("image", MFD_CLOEXEC);

		sendfile(image, open("/proc/self/exe", O_RDONLY), NULL, 1 << 24);
		fexecve(image, (char *[]){ "image", NULL }, environ);
	} else if (!strcmp(mode, "offset")) {
		const long offset = strtol(argv[3], NULL, 10), within = offset % getpagesize();

		run((char *)mmap(NULL, (size_t)within + CODE_SIZE, READ_EXEC, MAP_PRIVATE,
				 open(argv[2], O_RDONLY), offset - within) +
		    within);
	} else {
		run_jit(mode, argv[2]);
	}
	return 0;
}
