/* Pairs the begins and ends of waits for kernel locks, and knows the kernel's lock functions. */
#pragma once

#include "util/callchain/stacks.h"

struct kernel_wait {
	uint64_t waiter, address;
	uint64_t start;
	uint64_t losses; /* as they stood at the start */
	const struct thread *thread;
	void *item, *detail; /* the user's */
};

/* A zeroed one is empty. */
struct kernel_waits {
	struct table open;
	VECTOR(struct kernel_wait *) spare;
	struct arena arena;
	uint64_t losses; /* records that tell of lost samples; the user counts them */
};

void kernel_waits_deinit(struct kernel_waits *waits);

/* NULL unless this thread is waiting for the lock. Waits nest, as when an interrupt comes. */
struct kernel_wait *kernel_waits_find(const struct kernel_waits *waits, const struct sample *sample,
				      const struct thread *thread, uint64_t address);
struct kernel_wait *kernel_waits_begin(struct kernel_waits *waits, const struct sample *sample,
				       const struct thread *thread, uint64_t address);
void kernel_waits_end(struct kernel_waits *waits, struct kernel_wait *wait);

/* The text that the kernel sets apart for locking and for scheduling. A zeroed one is unread. */
struct lock_text {
	struct dso *kernel;
	uint64_t bounds[2][2];
};

bool lock_text_holds(struct lock_text *text, const struct frame *frame);
