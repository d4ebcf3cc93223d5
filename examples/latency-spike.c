/* Requests take a millisecond, except while the flusher sleeps with the journal locked. */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define REQUESTS 60
#define FLUSHES 2

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned entries;

static NOINLINE void append_entry(void)
{
	pthread_mutex_lock(&journal_lock);
	entries++;
	pthread_mutex_unlock(&journal_lock);
}

static NOINLINE void flush_journal(void)
{
	pthread_mutex_lock(&journal_lock);
	usleep(30000); /* a slow disk */
	entries = 0;
	pthread_mutex_unlock(&journal_lock);
}

static void *flusher(void *unused)
{
	prctl(PR_SET_NAME, "flusher");
	for (int flush = 0; flush < FLUSHES; flush++) {
		usleep(20000);
		flush_journal();
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, flusher, NULL))
		return 1;
	prctl(PR_SET_NAME, "server");
	for (int request = 0; request < REQUESTS; request++) {
		usleep(1000);
		append_entry();
	}
	return pthread_join(thread, NULL);
}
