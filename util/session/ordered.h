/*
 * Records in time order. A recorder copies each CPU's ring in turn, so records come in sorted runs,
 * and merging those costs far less than sorting. Equal times keep the order in which they came.
 */
#pragma once

#include "util/data/block.h"

/* Consecutive entries of one block, whose times do not fall. */
struct sorted_run {
	uint64_t time; /* of the next entry */
	uint64_t sequence;
	struct block *block;
	uint32_t next, end;
};

/* A zeroed queue is empty. Its blocks are freed with their store. */
struct ordered_queue {
	VECTOR(struct sorted_run) heap;
	struct sorted_run open; /* the run that records are being added to */
	uint64_t open_last_time;
	uint64_t runs;
};

void ordered_deinit(struct ordered_queue *queue);
void ordered_open_run(struct ordered_queue *queue, struct block *block, uint64_t time);

static inline void ordered_add(struct ordered_queue *queue, struct block *block,
			       struct block_entry entry)
{
	if (UNLIKELY(block != queue->open.block || entry.time < queue->open_last_time))
		ordered_open_run(queue, block, entry.time);
	vector_push(&block->entries, entry);
	queue->open.end++;
	queue->open_last_time = entry.time;
}

/* Makes everything added so far available to ordered_peek(). */
void ordered_close_run(struct ordered_queue *queue);

/* The run with the earliest record, if that is no later than `limit`. Its block may be aside. */
static inline const struct sorted_run *ordered_peek(const struct ordered_queue *queue,
						    uint64_t limit)
{
	return queue->heap.count && queue->heap.items->time <= limit ? queue->heap.items : NULL;
}

/*
 * How many records of that run come next, up to `most`: at least the one. Its block must have been
 * restored.
 */
static inline size_t ordered_count_next(const struct ordered_queue *queue, uint64_t limit,
					size_t most)
{
	const struct sorted_run *heap = queue->heap.items;
	const struct block_entry *entries = heap->block->entries.items + heap->next;
	size_t count = 1;

	/* A tie is left to the heap. */
	for (size_t rival = 1; rival < MIN(queue->heap.count, 3); rival++)
		limit = MIN(limit, heap[rival].time - 1);
	for (most = MIN(most, heap->end - heap->next);
	     count < most && entries[count].time <= limit;)
		count++;
	return count;
}

/* Drops that many of them. */
void ordered_pop(struct ordered_queue *queue, size_t count);
