/* Works through items in the background, in order. Its thread starts with the first item. */
#pragma once

#include "util/base/parallel.h"
#include "util/base/vector.h"

struct work_queue {
	void (*work)(void *item);
	pthread_mutex_t lock;
	pthread_cond_t changed;
	VECTOR(void *) items;
	size_t taken;
	bool stopping;
	struct worker worker;
};

void work_queue_init(struct work_queue *queue, void (*work)(void *item));
void work_queue_add(struct work_queue *queue, void *item);

/* Returns once every item is done. */
void work_queue_finish(struct work_queue *queue);

/* The same, but more items may follow. */
void work_queue_flush(struct work_queue *queue);

/* Waits for the item in hand, and drops the rest. */
void work_queue_deinit(struct work_queue *queue);
