#include "util/base/parallel.h"

#include "util/base/alloc.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/sysinfo.h>

#define ITEMS_IN_RANGE 2048
#define MEMORY_PER_THREAD (64 * MIB) /* so that their stacks take an eighth of the limit */

static unsigned usable_cpus(void)
{
	cpu_set_t cpus;

	/* The set is too small for a machine with over 1024 CPUs. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return (unsigned)get_nprocs();
	return (unsigned)CPU_COUNT(&cpus);
}

unsigned parallel_jobs_within(unsigned cpus, size_t memory)
{
	unsigned jobs = MIN(cpus, 2);

	/* A job may start as many threads again, as for the units of one binary. */
	while (jobs < cpus && (size_t)(jobs + 1) * (jobs + 1) <= memory / MEMORY_PER_THREAD)
		jobs++;
	return jobs;
}

unsigned parallel_default_jobs(void)
{
	return parallel_jobs_within(usable_cpus(), memory_limit());
}

static void *run_task(void *argument)
{
	const struct worker *worker = argument;

	worker->work(worker->context);
	return NULL;
}

bool worker_start(struct worker *worker, void (*work)(void *context), void *context)
{
	static const int for_main_thread[] = { SIGINT, SIGTERM, SIGHUP, SIGWINCH, SIGCHLD };
	sigset_t blocked, saved;

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(for_main_thread); i++)
		sigaddset(&blocked, for_main_thread[i]);
	worker->work = work;
	worker->context = context;
	pthread_sigmask(SIG_BLOCK, &blocked, &saved);
	worker->running = pthread_create(&worker->thread, NULL, run_task, worker) == 0;
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return worker->running;
}

void worker_wait(struct worker *worker)
{
	if (worker->running)
		pthread_join(worker->thread, NULL);
	worker->running = false;
}

struct loop {
	atomic_size_t next;
	size_t count;
	void (*work)(void *context, size_t index);
	void *context;
};

static void run_loop(void *context)
{
	struct loop *loop = context;

	for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
		loop->work(loop->context, index);
}

void parallel_for(unsigned jobs, size_t count, void (*work)(void *context, size_t index),
		  void *context)
{
	struct loop loop = { .count = count, .work = work, .context = context };
	const size_t threads = MIN(jobs, count);
	AUTO_FREE struct worker *workers = xcalloc(threads, sizeof(*workers));

	for (size_t i = 1; i < threads; i++)
		worker_start(&workers[i], run_loop, &loop);
	run_loop(&loop);
	for (size_t i = 1; i < threads; i++)
		worker_wait(&workers[i]);
}

struct range_loop {
	size_t count;
	void (*work)(void *context, size_t first, size_t end);
	void *context;
};

static void work_on_range(void *context, size_t index)
{
	const struct range_loop *loop = context;

	loop->work(loop->context, index * ITEMS_IN_RANGE,
		   MIN((index + 1) * ITEMS_IN_RANGE, loop->count));
}

void parallel_for_ranges(unsigned jobs, size_t count,
			 void (*work)(void *context, size_t first, size_t end), void *context)
{
	const size_t ranges = howmany(count, ITEMS_IN_RANGE);

	/* Starting a thread costs about as much as a range. */
	parallel_for((unsigned)MIN(jobs, MAX(ranges / 2, 1)), ranges, work_on_range,
		     &(struct range_loop){ count, work, context });
}
