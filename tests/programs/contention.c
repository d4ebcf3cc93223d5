/*
 * contention CASE [MILLISECONDS]: two threads on two CPUs use memory in a known way. Each case's
 * function takes the thread's side, 0 or 1, and runs until the time is up.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LINE __attribute__((aligned(128)))
#define REPEAT while (!atomic_load_explicit(&control->stop, memory_order_relaxed))
#define TURN 300000

struct LINE control {
	sem_t turns[2];
	char rest_of_line[128 - 2 * sizeof(sem_t)];
	atomic_bool stop;
};

struct LINE traffic {
	volatile long sent, received;
};

struct LINE tally {
	atomic_long hits, misses;
};

struct LINE settings {
	atomic_int lock;
	volatile int limit;
};

static struct control *control LINE;
static struct tally *heap_tally, *shared_tally, *stack_tally;

static struct traffic traffic;
static struct tally tally, own_tallies[2];
static struct settings settings;
static volatile int per_thread[32] LINE;
static volatile int table[32] LINE;
static struct LINE {
	pthread_mutex_t mutex;
} guard = { PTHREAD_MUTEX_INITIALIZER };
static struct LINE {
	volatile long value;
} padded[2];

static void plain(int side)
{
	REPEAT
	{
		if (side)
			traffic.received++;
		else
			traffic.sent++;
	}
}

static void plain_same(int side)
{
	(void)side;
	REPEAT
	traffic.sent++;
}

static void plain_padded(int side)
{
	REPEAT
	padded[side].value++;
}

static __attribute__((noinline)) void count(struct tally *counts, int side)
{
	if (side) {
		REPEAT
		counts->misses++;
	} else {
		REPEAT
		counts->hits++;
	}
}

static void atomic(int side)
{
	count(&tally, side);
}

static void atomic_same(int side)
{
	(void)side;
	count(&tally, 0);
}

static void atomic_padded(int side)
{
	count(&own_tallies[side], side);
}

static void array(int side)
{
	REPEAT
	per_thread[side]++;
}

static void heap(int side)
{
	count(heap_tally, side);
}

static void stack(int side)
{
	count(stack_tally, side);
}

static void processes(int side)
{
	count(shared_tally, side);
}

static void lock_beside_data(int side)
{
	volatile long sum = 0;

	REPEAT
	{
		if (side) {
			sum += settings.limit;
			continue;
		}
		while (atomic_exchange(&settings.lock, 1))
			continue;
		atomic_store_explicit(&settings.lock, 0, memory_order_release);
	}
}

static void mutex(int side)
{
	(void)side;
	REPEAT
	{
		pthread_mutex_lock(&guard.mutex);
		pthread_mutex_unlock(&guard.mutex);
	}
}

static void read_only(int side)
{
	volatile long sum = 0;

	for (unsigned i = (unsigned)side; !control->stop; i++)
		sum += table[i % 16];
}

static void turns(int side)
{
	REPEAT
	{
		sem_wait(&control->turns[side]);
		for (int i = 0; i < TURN; i++)
			atomic_fetch_add(side ? &tally.misses : &tally.hits, 1);
		sem_post(&control->turns[!side]);
	}
}

static const struct sharing_case {
	const char *name;
	void (*run)(int side);
	bool forks, has_one_cpu;
} cases[] = {
	{ "plain", plain },
	{ "plain-same", plain_same },
	{ "plain-padded", plain_padded },
	{ "atomic", atomic },
	{ "atomic-same", atomic_same },
	{ "atomic-padded", atomic_padded },
	{ "array", array },
	{ "heap", heap },
	{ "stack", stack },
	{ "processes", processes, .forks = true },
	{ "private-copies", atomic, .forks = true },
	{ "lock-beside-data", lock_beside_data },
	{ "mutex", mutex },
	{ "read-only", read_only },
	{ "turns", turns },
	{ "one-cpu", atomic, .has_one_cpu = true },
};

struct worker {
	const struct sharing_case *chosen;
	int side;
	pthread_t thread;
};

static void pin(int position)
{
	cpu_set_t allowed, one;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	CPU_ZERO(&one);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !position--)
			CPU_SET(cpu, &one);
	}
	sched_setaffinity(0, sizeof(one), &one);
}

static void *work(void *argument)
{
	const struct worker *worker = argument;

	pin(worker->chosen->has_one_cpu ? 0 : worker->side);
	worker->chosen->run(worker->side);
	return NULL;
}

static void run(const struct sharing_case *chosen, unsigned milliseconds)
{
	struct worker workers[] = { { chosen, 0 }, { chosen, 1 } };

	for (int side = 0; side < 2; side++) {
		if (!chosen->forks) {
			pthread_create(&workers[side].thread, NULL, work, &workers[side]);
		} else if (!fork()) {
			work(&workers[side]);
			_exit(0);
		}
	}
	usleep(milliseconds * 1000);
	control->stop = true;
	for (int side = 0; side < 2; side++) {
		if (chosen->forks)
			wait(NULL);
		else
			pthread_join(workers[side].thread, NULL);
	}
}

static void *map_shared(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

int main(int argc, char **argv)
{
	struct tally local = { 0 };

	control = map_shared(sizeof(*control));
	sem_init(&control->turns[0], 0, 1);
	sem_init(&control->turns[1], 0, 0);
	shared_tally = map_shared(sizeof(*shared_tally));
	heap_tally = memset(aligned_alloc(sizeof(local), sizeof(local)), 0, sizeof(local));
	stack_tally = &local;
	for (int i = 0; i < 16; i++)
		table[i] = i;
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(cases[0]); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			run(&cases[i], argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 300);
			stack_tally = NULL;
			return 0;
		}
	}
	stack_tally = NULL;
	(void)fputs("usage: contention CASE [MILLISECONDS]\n", stderr);
	return 2;
}
