/* Two threads each count in a field of their own, but the fields share a cache line. */
#include <pthread.h>
#include <stdatomic.h>

#define EVENTS 20000000

struct statistics {
	atomic_ulong received;
	atomic_ulong sent;
} __attribute__((aligned(64)));

static struct statistics statistics;

static void *receiver(void *unused)
{
	for (int event = 0; event < EVENTS; event++)
		statistics.received++;
	return unused;
}

static void *sender(void *unused)
{
	for (int event = 0; event < EVENTS; event++)
		statistics.sent++;
	return unused;
}

int main(void)
{
	pthread_t first, second;

	if (pthread_create(&first, NULL, receiver, NULL) ||
	    pthread_create(&second, NULL, sender, NULL))
		return 1;
	return pthread_join(first, NULL) || pthread_join(second, NULL);
}
