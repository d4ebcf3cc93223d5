/* Threads that stall for known reasons. Usage: stalls lock|pipe|timer|disk|starve */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define RUN_US 400000
#define HOLD_US 30000

struct scene {
	pthread_mutex_t lock;
	int requests[2], replies[2];
	atomic_bool stop;
};

struct actor {
	const char *scene, *name;
	void (*step)(struct scene *scene);
	struct scene *shared;
};

static NOINLINE void update_journal(struct scene *scene)
{
	pthread_mutex_lock(&scene->lock);
	usleep(HOLD_US);
	pthread_mutex_unlock(&scene->lock);
	usleep(2 * HOLD_US);
}

static ALWAYS_INLINE void read_balance(struct scene *scene)
{
	pthread_mutex_lock(&scene->lock);
	pthread_mutex_unlock(&scene->lock);
}

static NOINLINE void look_up_account(struct scene *scene)
{
	read_balance(scene);
	usleep(500);
}

static NOINLINE void ask_server(struct scene *scene)
{
	char byte = 0;

	if (write(scene->requests[1], &byte, 1) != 1 || read(scene->replies[0], &byte, 1) != 1)
		exit(1);
	usleep(2000);
}

static NOINLINE void serve_request(struct scene *scene)
{
	char byte;

	if (read(scene->requests[0], &byte, 1) != 1)
		exit(1);
	pthread_mutex_lock(&scene->lock);
	pthread_mutex_unlock(&scene->lock);
	if (write(scene->replies[1], &byte, 1) != 1)
		exit(1);
}

static NOINLINE void await_tick(struct scene *scene)
{
	if (poll(&(struct pollfd){ scene->requests[0], POLLIN, 0 }, 1, HOLD_US / 1000))
		exit(1);
}

static NOINLINE void save_snapshot(struct scene *scene)
{
	static const char block[1 << 20];
	const int file = open(".", O_TMPFILE | O_WRONLY, 0600);

	(void)scene;
	if (file < 0 || write(file, block, sizeof(block)) < 0 || fsync(file))
		exit(1);
	close(file);
}

static ALWAYS_INLINE void spin(const struct scene *scene)
{
	while (!scene->stop)
		continue;
}

/* Prints the thread's id and the kernel's count of its time on a run queue. */
static NOINLINE void crunch_numbers(struct scene *scene)
{
	char line[128] = "";

	spin(scene);

	FILE *statistics = fopen("/proc/thread-self/schedstat", "r");

	if (statistics && fgets(line, sizeof(line), statistics))
		printf("%d %s", gettid(), line);
	if (statistics)
		fclose(statistics);
}

static void *act(void *argument)
{
	const struct actor *actor = argument;

	pthread_setname_np(pthread_self(), actor->name);
	while (!actor->shared->stop)
		actor->step(actor->shared);
	return NULL;
}

static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

int main(int argc, char **argv)
{
	static struct scene scene = { .lock = PTHREAD_MUTEX_INITIALIZER };
	static struct actor actors[] = {
		{ "lock", "journal", update_journal },
		{ "lock", "bank teller", look_up_account },
		{ "pipe", "journal", update_journal },
		{ "pipe", "server", serve_request },
		{ "pipe", "client", ask_server },
		{ "timer", "ticker", await_tick },
		{ "disk", "saver", save_snapshot },
		{ "starve", "cruncher", crunch_numbers },
		{ "starve", "cruncher", crunch_numbers },
	};

	if (argc != 2 || pipe(scene.requests) || pipe(scene.replies))
		return 2;
	if (!strcmp(argv[1], "starve"))
		stay_on_this_cpu();
	for (size_t i = 0; i < sizeof(actors) / sizeof(*actors); i++) {
		pthread_t thread;

		actors[i].shared = &scene;
		if (!strcmp(argv[1], actors[i].scene) &&
		    pthread_create(&thread, NULL, act, &actors[i]))
			return 1;
	}
	usleep(RUN_US);
	scene.stop = 1;
	usleep(RUN_US / 2);
	return 0;
}
