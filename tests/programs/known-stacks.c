/* Spins under a stack of known shape, chosen by argv[1]. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#define NOINLINE __attribute__((noinline))
#define ROUNDS 60000000
#define OTHER_STACK_SIZE 65536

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

static NOINLINE void in_fiber(void)
{
	inner();
	total++;
}

static NOINLINE void run_fiber(void)
{
	static char room[OTHER_STACK_SIZE];
	static ucontext_t home, fiber;

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = room, .ss_size = sizeof(room) };
	fiber.uc_link = &home;
	makecontext(&fiber, in_fiber, 0);
	swapcontext(&home, &fiber);
}

static void *raise_on_stack(void *room)
{
	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = OTHER_STACK_SIZE }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = in_handler, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
	return NULL;
}

/* A new thread's stack lies between the program's data and the main thread's stack. */
static NOINLINE void run_on_signal_stack(int above)
{
	static char low_room[OTHER_STACK_SIZE];
	char high_room[OTHER_STACK_SIZE];
	pthread_t thread;

	pthread_create(&thread, NULL, raise_on_stack, above ? high_room : low_room);
	pthread_join(thread, NULL);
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
	else if (!strcmp(shape, "fiber"))
		run_fiber();
	else if (strstr(shape, "signal-stack"))
		run_on_signal_stack(!strcmp(shape, "signal-stack-above"));
	else
		inner();
	return total < 0;
}
