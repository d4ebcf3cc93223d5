/* A program to be recorded. argv[1] picks what it does, and argv[2] how much of it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define STEPS 200000

#ifndef INNER
#define INNER inner
#endif

volatile long watched;
static volatile long sink;

static long cpu_milliseconds(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static NOINLINE void INNER(long milliseconds)
{
	for (const long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
		for (long step = 0; step < STEPS; step++)
			sink += step;
	}
}

static NOINLINE void outer(long milliseconds)
{
	INNER(milliseconds);
	sink++;
}

/* Most of its frame's pages are never touched. */
static NOINLINE void sparse(long milliseconds)
{
	volatile char unused[30000];

	unused[0] = 1;
	outer(milliseconds);
	sink += unused[0];
}

static NOINLINE void store(long times)
{
	for (long i = 0; i < times; i++)
		watched = i;
}

static NOINLINE void nap(long times)
{
	for (long i = 0; i < times; i++)
		usleep(2000);
}

static void *helper(void *barrier)
{
	pthread_setname_np(pthread_self(), "helper");
	printf("%d\n", gettid());
	fflush(stdout);
	pthread_barrier_wait(barrier);
	outer(50);
	return NULL;
}

/* Prints a second thread's id. Both work once standard input has ended. */
static void serve(long milliseconds)
{
	pthread_barrier_t barrier;
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, helper, &barrier);
	while (getchar() != EOF)
		;
	pthread_barrier_wait(&barrier);
	outer(milliseconds);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const long amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "spin"))
		outer(amount);
	else if (!strcmp(mode, "sparse"))
		sparse(amount);
	else if (!strcmp(mode, "store"))
		store(amount);
	else if (!strcmp(mode, "nap"))
		nap(amount);
	else if (!strcmp(mode, "serve"))
		serve(amount);
	return sink == -1;
}
