/*
 * Slices and waits in a third of their size. What repeats from one to the next, such as a task with
 * its stack and state, is kept once.
 */
#pragma once

#include "util/sched/schedule.h"

struct packed_slice;
struct packed_wait;

/* A zeroed one is empty. */
struct packing {
	VECTOR(struct packed_slice) slices;
	VECTOR(struct packed_wait) waits;
	VECTOR(const void *) shared;
	struct table shared_by_hash;
	struct arena arena;
};

void packing_deinit(struct packing *packing);

/* Each returns the number by which to get it back. A wait's `migrated` is not kept. */
uint32_t packing_add_slice(struct packing *packing, const struct slice *slice);
uint32_t packing_add_wait(struct packing *packing, const struct sched_wait *wait);

struct slice packing_slice(const struct packing *packing, uint32_t number);
struct sched_wait packing_wait(const struct packing *packing, uint32_t number);

/* In a list of numbers that is in time order: the place of the first that ends after `time`. */
size_t packing_first_slice_after(const struct packing *packing, const uint32_t *numbers,
				 size_t count, uint64_t time);
size_t packing_first_wait_after(const struct packing *packing, const uint32_t *numbers,
				size_t count, uint64_t time);
