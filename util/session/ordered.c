#include "util/session/ordered.h"

void ordered_deinit(struct ordered_queue *queue)
{
	vector_deinit(&queue->heap);
}

static inline bool is_earlier(const struct sorted_run *a, const struct sorted_run *b)
{
	return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

void ordered_close_run(struct ordered_queue *queue)
{
	if (!queue->open.block)
		return;
	vector_add(&queue->heap);

	struct sorted_run *heap = queue->heap.items;
	size_t at = queue->heap.count - 1;

	for (; at && is_earlier(&queue->open, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = queue->open;
	queue->open.block = NULL;
}

void ordered_open_run(struct ordered_queue *queue, struct block *block, uint64_t time)
{
	const uint32_t first = (uint32_t)block->entries.count;

	ordered_close_run(queue);
	queue->open = (struct sorted_run){ time, queue->runs++, block, first, first };
	block_hold(block);
}

void ordered_pop(struct ordered_queue *queue, size_t count)
{
	struct sorted_run *heap = queue->heap.items, moved = heap[0];
	size_t at = 0;

	moved.next += (uint32_t)count;
	if (LIKELY(moved.next < moved.end)) {
		moved.time = moved.block->entries.items[moved.next].time;
	} else {
		block_release(moved.block);
		moved = heap[--queue->heap.count];
	}
	for (size_t child; (child = 2 * at + 1) < queue->heap.count; at = child) {
		if (child + 1 < queue->heap.count && is_earlier(&heap[child + 1], &heap[child]))
			child++;
		if (!is_earlier(&heap[child], &moved))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}
