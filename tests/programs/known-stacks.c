/* Spins under a stack of known shape, chosen by argv[1]. */
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
#define ROUNDS 60000000

static volatile long total;

static NOINLINE void spin(void)
{
	for (long i = 0; i < ROUNDS; i++)
		total += i;
}

static NOINLINE void inner(void)
{
	spin();
	total++;
}

static NOINLINE void in_handler(int number)
{
	inner();
	total += number;
}

static NOINLINE void in_big_frame(void)
{
	volatile char room[20000];

	for (size_t i = 0; i < sizeof(room); i++)
		room[i] = 1;
	inner();
	total += room[0];
}

static NOINLINE void in_vdso(void)
{
	struct timespec now;

	for (long i = 0; i < ROUNDS / 30; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

#ifndef STATIC
static NOINLINE void in_library(void)
{
	double (*cosine)(double) = (double (*)(double))dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");

	for (long i = 0; i < ROUNDS / 15; i++)
		total += (long)cosine((double)i);
}
#endif

/* x86-64 code that has a frame pointer but no rule, and calls its argument. */
static NOINLINE void in_generated_code(void)
{
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	((void (*)(void (*)(void)))memcpy(page, code, sizeof(code)))(inner);
	total++;
}

int main(int argc, char **argv)
{
	const char *shape = argc > 1 ? argv[1] : "";

	signal(SIGUSR1, in_handler);
	if (!strcmp(shape, "signal"))
		raise(SIGUSR1);
	else if (!strcmp(shape, "big"))
		in_big_frame();
	else if (!strcmp(shape, "vdso"))
		in_vdso();
#ifndef STATIC
	else if (!strcmp(shape, "library"))
		in_library();
#endif
	else if (!strcmp(shape, "generated"))
		in_generated_code();
	else
		inner();
	return total < 0;
}
