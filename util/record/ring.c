#include "util/record/ring.h"

#include "util/data/format.h"

#include <sys/mman.h>
#include <unistd.h>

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

void ring_take(struct ring *ring, struct strbuf *records)
{
	if (!ring->control)
		return;

	const char *data = (const char *)ring->control + getpagesize();
	const uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	const size_t start = ring->control->data_tail & (ring->size - 1);
	const size_t waiting = head - ring->control->data_tail;
	const size_t before_wrap = MIN(waiting, ring->size - start);

	if (waiting)
		ring->may_have_overflowed = ring->size - waiting <= RECORD_MAX_SIZE;
	strbuf_add(records, data + start, before_wrap);
	strbuf_add(records, data, waiting - before_wrap);
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
}
