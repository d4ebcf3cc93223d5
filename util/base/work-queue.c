#include "util/base/work-queue.h"

void work_queue_init(struct work_queue *queue, void (*work)(void *item))
{
	*queue = (struct work_queue){ .work = work };
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->changed, NULL);
}

static void stop_thread(struct work_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->stopping = true;
	pthread_cond_signal(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	worker_wait(&queue->worker);
}

void work_queue_finish(struct work_queue *queue)
{
	stop_thread(queue);
	while (queue->taken < queue->items.count)
		queue->work(queue->items.items[queue->taken++]);
}

void work_queue_flush(struct work_queue *queue)
{
	work_queue_finish(queue);
	queue->items.count = queue->taken = 0;
	queue->stopping = false;
}

void work_queue_deinit(struct work_queue *queue)
{
	stop_thread(queue);
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
	vector_deinit(&queue->items);
}

static void *wait_for_item(struct work_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	while (!queue->stopping && queue->taken == queue->items.count)
		pthread_cond_wait(&queue->changed, &queue->lock);

	void *item = queue->stopping ? NULL : queue->items.items[queue->taken++];

	pthread_mutex_unlock(&queue->lock);
	return item;
}

static void work_through(void *context)
{
	struct work_queue *queue = context;

	for (void *item; (item = wait_for_item(queue));)
		queue->work(item);
}

void work_queue_add(struct work_queue *queue, void *item)
{
	pthread_mutex_lock(&queue->lock);
	vector_push(&queue->items, item);
	if (!queue->worker.running)
		worker_start(&queue->worker, work_through, queue);
	pthread_cond_signal(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
}
