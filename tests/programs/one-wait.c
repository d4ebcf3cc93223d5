/* The main thread waits once, on a semaphore, while another works for 500 ms. */
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

static void *work(void *done)
{
	struct timespec used = { 0 };

	while (!used.tv_sec && used.tv_nsec < 500000000)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	sem_post(done);
	return NULL;
}

static void *leave(void *nothing)
{
	return nothing;
}

int main(void)
{
	pthread_t worker, other;
	sem_t done;

	sem_init(&done, 0, 0);
	pthread_create(&worker, NULL, work, &done);
	/* Had it just started its waker, that would explain the wait. */
	pthread_create(&other, NULL, leave, NULL);
	sem_wait(&done);
	return pthread_detach(worker) || pthread_detach(other);
}
