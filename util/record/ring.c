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
	ring->largest_record = RECORD_MAX_SIZE;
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

size_t ring_backlog(const struct ring *ring)
{
	return ring->control ? ring->pass_end - ring->control->data_tail : 0;
}

static bool pass_is_over(const struct ring *ring)
{
	return !ring_backlog(ring);
}

static const uint8_t *bytes_at(const struct ring *ring, uint64_t position)
{
	return (const uint8_t *)ring->control + getpagesize() + (position & (ring->size - 1));
}

/* Records are whole words, so a header never wraps. */
static size_t size_at(const struct ring *ring, uint64_t position)
{
	return ((const struct perf_event_header *)bytes_at(ring, position))->size;
}

static size_t room_before_wrap(const struct ring *ring)
{
	return ring->size - (ring->control->data_tail & (ring->size - 1));
}

static void copy_out(const struct ring *ring, size_t size, struct strbuf *out)
{
	const size_t first = MIN(size, room_before_wrap(ring));

	strbuf_add(out, bytes_at(ring, ring->control->data_tail), first);
	strbuf_add(out, bytes_at(ring, 0), size - first);
}

void ring_release(struct ring *ring, size_t size)
{
	const uint64_t tail = ring->control->data_tail;

	ring->may_have_overflowed |= ring->size - (head_of(ring) - tail) <= ring->largest_record;
	__atomic_store_n(&ring->control->data_tail, tail + size, __ATOMIC_RELEASE);
}

bool ring_take(struct ring *ring, struct strbuf *records)
{
	if (pass_is_over(ring))
		return false;

	const uint64_t tail = ring->control->data_tail;
	size_t size = 0;

	while (size < BATCH_SIZE && tail + size < ring->pass_end)
		size += size_at(ring, tail + size);
	copy_out(ring, size, records);
	ring_release(ring, size);
	return true;
}

const uint8_t *ring_peek(const struct ring *ring, struct strbuf *scratch)
{
	if (pass_is_over(ring))
		return NULL;

	const size_t size = size_at(ring, ring->control->data_tail);

	if (size <= room_before_wrap(ring))
		return bytes_at(ring, ring->control->data_tail);
	scratch->length = 0;
	copy_out(ring, size, scratch);
	return (const uint8_t *)scratch->bytes;
}
