#include "util/base/parallel.h"

#include "util/base/alloc.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/sysinfo.h>

unsigned parallel_default_jobs(void)
{
	cpu_set_t cpus;

	/* The set is too small for a machine with over 1024 CPUs. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return (unsigned)get_nprocs();
	return (unsigned)CPU_COUNT(&cpus);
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

struct pipeline {
	bool (*fill)(void *context, size_t slot);
	void *context;
	struct worker producer;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t slots, filled, taken, returned;
	bool finished, stopping;
};

static void produce(void *context)
{
	struct pipeline *pipeline = context;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->finished && !pipeline->stopping) {
		if (pipeline->filled - pipeline->returned == pipeline->slots) {
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
			continue;
		}
		pthread_mutex_unlock(&pipeline->lock);
		const bool more =
			pipeline->fill(pipeline->context, pipeline->filled % pipeline->slots);
		pthread_mutex_lock(&pipeline->lock);
		pipeline->filled++;
		pipeline->finished = !more;
		pthread_cond_signal(&pipeline->changed);
	}
	pthread_mutex_unlock(&pipeline->lock);
}

struct pipeline *pipeline_start(unsigned jobs, size_t slots,
				bool (*fill)(void *context, size_t slot), void *context)
{
	struct pipeline *pipeline = NEW(struct pipeline);

	pipeline->slots = slots;
	pipeline->fill = fill;
	pipeline->context = context;
	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->changed, NULL);
	if (jobs > 1)
		worker_start(&pipeline->producer, produce, pipeline);
	return pipeline;
}

bool pipeline_next(struct pipeline *pipeline, size_t *slot)
{
	if (!pipeline->producer.running) {
		if (pipeline->finished)
			return false;
		*slot = 0;
		pipeline->finished = !pipeline->fill(pipeline->context, 0);
		return true;
	}
	pthread_mutex_lock(&pipeline->lock);
	pipeline->returned = pipeline->taken;
	/* Waking the producer costs a system call, so let it fill several slots for one. */
	if (pipeline->filled - pipeline->returned <= pipeline->slots / 2)
		pthread_cond_signal(&pipeline->changed);
	while (pipeline->taken == pipeline->filled && !pipeline->finished)
		pthread_cond_wait(&pipeline->changed, &pipeline->lock);

	const bool any = pipeline->taken < pipeline->filled;

	*slot = pipeline->taken % pipeline->slots;
	pipeline->taken += any;
	pthread_mutex_unlock(&pipeline->lock);
	return any;
}

void pipeline_stop(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->stopping = true;
	pthread_cond_signal(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
	worker_wait(&pipeline->producer);
	pthread_cond_destroy(&pipeline->changed);
	pthread_mutex_destroy(&pipeline->lock);
	free(pipeline);
}
