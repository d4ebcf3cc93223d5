/* The buffer that the kernel fills with one CPU's records. */
#pragma once

#include "util/base/strbuf.h"

#include <linux/perf_event.h>

struct ring {
	int cpu; /* -1 for one thread's */
	int fd;	 /* of the first event opened on this CPU, or -1; not owned */
	struct perf_event_mmap_page *control;
	size_t size, largest_record;
	uint64_t pass_end;
	bool may_have_overflowed; /* since it last had room for a LOST record */
	uint64_t reported_losses; /* by the LOST records taken from it */
};

/* False, with errno set, on failure. */
bool ring_map(struct ring *ring, size_t size);
void ring_unmap(struct ring *ring);

/* A pass covers the records that are waiting now. */
void ring_begin_pass(struct ring *ring);

/* The bytes that the pass has yet to take. */
size_t ring_backlog(const struct ring *ring);

/* Moves the pass's next few whole records out, freeing their room. False if none is left. */
bool ring_take(struct ring *ring, struct strbuf *records);

/* Gives the pass's next record, or NULL. It is put together in `scratch` if it wraps. */
const uint8_t *ring_peek(const struct ring *ring, struct strbuf *scratch);

/* Frees the room of the next so many bytes. */
void ring_release(struct ring *ring, size_t size);
