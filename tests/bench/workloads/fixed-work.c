/* Does the same work on two threads in every run, and prints the seconds that it took. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define STEPS 400000000

static void *scramble(void *result)
{
	uint64_t state = 1;

	for (uint32_t step = 0; step < STEPS; step++)
		state = (state ^ (state >> 29)) * 6364136223846793005U + step;
	*(volatile uint64_t *)result = state;
	return NULL;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
	const double start = now();
	uint64_t results[2];
	pthread_t second;

	if (pthread_create(&second, NULL, scramble, &results[1]))
		return 1;
	scramble(&results[0]);
	pthread_join(second, NULL);
	printf("%f\n", now() - start);
	return 0;
}
