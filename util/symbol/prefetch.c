#include "util/symbol/prefetch.h"

void prefetch_init(struct prefetch *prefetch, void (*load)(struct dso *dso))
{
	*prefetch = (struct prefetch){ .load = load };
	pthread_mutex_init(&prefetch->lock, NULL);
	pthread_cond_init(&prefetch->changed, NULL);
}

void prefetch_deinit(struct prefetch *prefetch)
{
	pthread_mutex_lock(&prefetch->lock);
	prefetch->stopping = true;
	pthread_cond_signal(&prefetch->changed);
	pthread_mutex_unlock(&prefetch->lock);
	task_wait(&prefetch->task);
	pthread_cond_destroy(&prefetch->changed);
	pthread_mutex_destroy(&prefetch->lock);
	vector_deinit(&prefetch->queue);
}

static struct dso *wait_for_work(struct prefetch *prefetch)
{
	pthread_mutex_lock(&prefetch->lock);
	while (!prefetch->stopping && prefetch->taken == prefetch->queue.count)
		pthread_cond_wait(&prefetch->changed, &prefetch->lock);

	struct dso *dso = prefetch->stopping ? NULL : prefetch->queue.items[prefetch->taken++];

	pthread_mutex_unlock(&prefetch->lock);
	return dso;
}

static void work(void *context)
{
	struct prefetch *prefetch = context;

	for (struct dso *dso; (dso = wait_for_work(prefetch));)
		prefetch->load(dso);
}

void prefetch_add(struct prefetch *prefetch, struct dso *dso)
{
	pthread_mutex_lock(&prefetch->lock);
	vector_push(&prefetch->queue, dso);
	if (!prefetch->task.running)
		task_start(&prefetch->task, work, prefetch);
	pthread_cond_signal(&prefetch->changed);
	pthread_mutex_unlock(&prefetch->lock);
}
