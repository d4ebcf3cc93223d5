/* A growing array of any type. A zeroed one is empty. Growth moves the items. */
#pragma once

#include "util/base/alloc.h"

#include <string.h>

#define VECTOR(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* For a local vector: frees the items at the end of the scope. */
#define AUTO_VECTOR CLEANUP(free_cleanup)

#define vector_reserve(vector, wanted)                                                       \
	do {                                                                                 \
		if (UNLIKELY((wanted) > (vector)->capacity || !(vector)->items)) {           \
			(vector)->capacity = MAX(MAX((wanted), 4), 2 * (vector)->capacity);  \
			(vector)->items = xreallocarray((vector)->items, (vector)->capacity, \
							sizeof(*(vector)->items));           \
		}                                                                            \
	} while (0)

/* Appends a zeroed item and returns its address. */
#define vector_add(vector)                                                                  \
	({                                                                                  \
		vector_reserve(vector, (vector)->count + 1);                                \
		(__typeof__((vector)->items))memset(&(vector)->items[(vector)->count++], 0, \
						    sizeof(*(vector)->items));              \
	})

/* The address of the item at `index`, after adding zeroed items as far as that. */
#define vector_at(vector, index)                            \
	({                                                  \
		const size_t index_ = (index);              \
		while (UNLIKELY((vector)->count <= index_)) \
			vector_add(vector);                 \
		&(vector)->items[index_];                   \
	})

#define vector_push(vector, ...)                                      \
	do {                                                          \
		__typeof__(*(vector)->items) pushed_ = (__VA_ARGS__); \
		vector_reserve(vector, (vector)->count + 1);          \
		(vector)->items[(vector)->count++] = pushed_;         \
	} while (0)

/* Declares `item` as a pointer to each element in turn. */
#define vector_for_each(item, vector)                              \
	for (__typeof__(*(vector)->items) *item = (vector)->items; \
	     item && item < (vector)->items + (vector)->count; item++)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

#define vector_sort(vector, compare)                                                      \
	do {                                                                              \
		if ((vector)->count > 1)                                                  \
			qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), \
			      compare);                                                   \
	} while (0)

#define vector_deinit(vector)                             \
	do {                                              \
		free(TAKE((vector)->items));              \
		(vector)->count = (vector)->capacity = 0; \
	} while (0)

/* In an array sorted by the uint64_t at `offset` of each item: how many are at most `key`. */
static inline size_t count_at_most(const void *items, size_t count, size_t stride, size_t offset,
				   uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		const size_t middle = low + (count - low) / 2;

		if (*(const unaligned_u64 *)((const char *)items + middle * stride + offset) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* In a vector sorted by a uint64_t member: the last item whose member is at most `key`, or NULL. */
#define vector_floor(vector, member, key)                                                         \
	({                                                                                        \
		const size_t below_ =                                                             \
			count_at_most((vector)->items, (vector)->count, sizeof(*(vector)->items), \
				      offsetof(__typeof__(*(vector)->items), member), key);       \
		below_ ? &(vector)->items[below_ - 1] : NULL;                                     \
	})
