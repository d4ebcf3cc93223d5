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
	void (*refine)(void *context, size_t slot);
	void *context;
	struct worker producer, *helpers;
	size_t helper_count;
	pthread_mutex_t lock;
	pthread_cond_t has_room, has_work, has_ready; /* for the producer, helpers and consumer */
	size_t slots, filled, claimed, taken, returned;
	bool finished, stopping;
	bool is_ready[];
};

/* With the lock held on entry and return. False if no slot waits to be refined. */
static bool refine_next(struct pipeline *pipeline)
{
	if (pipeline->claimed == pipeline->filled)
		return false;

	const size_t slot = pipeline->claimed++ % pipeline->slots;

	if (pipeline->refine) {
		pthread_mutex_unlock(&pipeline->lock);
		pipeline->refine(pipeline->context, slot);
		pthread_mutex_lock(&pipeline->lock);
	}
	pipeline->is_ready[slot] = true;
	pthread_cond_signal(&pipeline->has_ready);
	return true;
}

static void fill_next(struct pipeline *pipeline, size_t slot)
{
	pthread_mutex_unlock(&pipeline->lock);
	const bool more = pipeline->fill(pipeline->context, slot);
	pthread_mutex_lock(&pipeline->lock);
	pipeline->filled++;
	pipeline->finished = !more;
	pthread_cond_signal(pipeline->helper_count ? &pipeline->has_work : &pipeline->has_ready);
}

/* Nobody else can fill, so that comes first. */
static void produce(void *context)
{
	struct pipeline *pipeline = context;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->stopping) {
		if (!pipeline->finished && pipeline->filled - pipeline->returned < pipeline->slots)
			fill_next(pipeline, pipeline->filled % pipeline->slots);
		else if (!refine_next(pipeline))
			pthread_cond_wait(&pipeline->has_room, &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
}

static void help(void *context)
{
	struct pipeline *pipeline = context;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->stopping) {
		if (!refine_next(pipeline))
			pthread_cond_wait(&pipeline->has_work, &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
}

struct pipeline *pipeline_start(unsigned jobs, size_t slots,
				bool (*fill)(void *context, size_t slot),
				void (*refine)(void *context, size_t slot), void *context)
{
	struct pipeline *pipeline = xcalloc(1, sizeof(*pipeline) + slots * sizeof(bool));
	/* The producer and the consumer are two of the jobs, and the slots must go round. */
	const size_t helpers = refine && jobs > 2 ? MIN(jobs - 2, slots / 2) : 0;

	pipeline->slots = slots;
	pipeline->fill = fill;
	pipeline->refine = refine;
	pipeline->context = context;
	pipeline->helpers = xcalloc(helpers, sizeof(*pipeline->helpers));
	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->has_room, NULL);
	pthread_cond_init(&pipeline->has_work, NULL);
	pthread_cond_init(&pipeline->has_ready, NULL);
	while (pipeline->helper_count < helpers &&
	       worker_start(&pipeline->helpers[pipeline->helper_count], help, pipeline))
		pipeline->helper_count++;
	if (jobs > 1)
		worker_start(&pipeline->producer, produce, pipeline);
	return pipeline;
}

bool pipeline_next(struct pipeline *pipeline, size_t *slot)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->returned = pipeline->taken;
	*slot = pipeline->taken % pipeline->slots;
	if (!pipeline->producer.running && !pipeline->finished)
		fill_next(pipeline, *slot);
	/* Waking the producer costs a system call, so let it fill several slots for one. */
	if (pipeline->filled - pipeline->returned <= pipeline->slots / 2)
		pthread_cond_signal(&pipeline->has_room);
	while (!pipeline->is_ready[*slot] &&
	       !(pipeline->finished && pipeline->taken == pipeline->filled)) {
		if (!refine_next(pipeline))
			pthread_cond_wait(&pipeline->has_ready, &pipeline->lock);
	}

	const bool any = pipeline->is_ready[*slot];

	pipeline->is_ready[*slot] = false;
	pipeline->taken += any;
	pthread_mutex_unlock(&pipeline->lock);
	return any;
}

void pipeline_stop(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->stopping = true;
	pthread_cond_signal(&pipeline->has_room);
	pthread_cond_broadcast(&pipeline->has_work);
	pthread_mutex_unlock(&pipeline->lock);
	worker_wait(&pipeline->producer);
	for (size_t i = 0; i < pipeline->helper_count; i++)
		worker_wait(&pipeline->helpers[i]);
	pthread_cond_destroy(&pipeline->has_room);
	pthread_cond_destroy(&pipeline->has_work);
	pthread_cond_destroy(&pipeline->has_ready);
	pthread_mutex_destroy(&pipeline->lock);
	free(pipeline->helpers);
	free(pipeline);
}
