/*
 * Starts a thread every 100 us, 300 in all, and prints a line after the first 20. Once standard
 * input has ended, each calls getppid() ten times.
 */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define THREADS 300

static pthread_barrier_t barrier;

static void *work(void *unused)
{
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < 10; i++)
		getppid();
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++) {
		pthread_create(&threads[i], NULL, work, NULL);
		if (i == 20) {
			puts("begun");
			fflush(stdout);
		}
		usleep(100);
	}
	while (getchar() != EOF)
		;
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
