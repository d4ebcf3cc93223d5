#include "util/record/ring.h"

#include "util/data/format.h"

#include <sys/mman.h>
#include <unistd.h>

/* Small enough to stay in the cache on its way to the file. */
#define BATCH_SIZE (128 * KIB)

bool ring_map(struct ring *ring, size_t size)
{
	void *pages = mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED,
			   ring->fd, 0);

	if (pages == MAP_FAILED)
		return false;
	ring->control = pages;
	ring->size = size;
	ring->may_have_overflowed = size <= RECORD_MAX_SIZE;
	return true;
}

void ring_unmap(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	ring->control = NULL;
}

static uint64_t head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

void ring_begin_pass(struct ring *ring)
{
	if (!ring->control)
		return;
	ring->pass_end = head_of(ring);
	if (ring->pass_end != ring->control->data_tail)
		ring->may_have_overflowed = false;
}

bool ring_take(struct ring *ring, struct strbuf *records)
{
	if (!ring->control || ring->control->data_tail == ring->pass_end)
		return false;

	const char *data = (const char *)ring->control + getpagesize();
	const uint64_t tail = ring->control->data_tail, mask = ring->size - 1;
	size_t size = 0;

	/* Records are whole words, so a header never wraps. */
	while (size < BATCH_SIZE && tail + size < ring->pass_end)
		size += ((const struct perf_event_header *)(data + ((tail + size) & mask)))->size;

	const size_t before_wrap = MIN(size, ring->size - (tail & mask));

	strbuf_add(records, data + (tail & mask), before_wrap);
	strbuf_add(records, data, size - before_wrap);
	ring->may_have_overflowed |= ring->size - (head_of(ring) - tail) <= RECORD_MAX_SIZE;
	__atomic_store_n(&ring->control->data_tail, tail + size, __ATOMIC_RELEASE);
	return true;
}
