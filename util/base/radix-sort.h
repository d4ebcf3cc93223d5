/* A stable sort by a number, for where qsort()'s calls to compare would be most of the cost. */
#pragma once

#include "util/base/alloc.h"

#include <string.h>

#define RADIX_FEWEST_ITEMS 32
#define RADIX_MOST_BITS 11

static inline uint64_t radix_key(const char *items, size_t index, size_t size)
{
	return *(const unaligned_u64 *)(items + index * size);
}

static inline __attribute__((always_inline)) void radix_insert_each(char *items, size_t count,
								    size_t size, char *spare)
{
	for (size_t i = 1; i < count; i++) {
		size_t at = i;

		memcpy(spare, items + i * size, size);
		for (; at && radix_key(items, at - 1, size) > radix_key(spare, 0, size); at--)
			memcpy(items + at * size, items + (at - 1) * size, size);
		memcpy(items + at * size, spare, size);
	}
}

struct radix_digit {
	int shift;
	uint64_t mask;
};

static inline __attribute__((always_inline)) void
radix_pass(const char *from, char *to, size_t count, size_t size, struct radix_digit digit)
{
	size_t places[(1 << RADIX_MOST_BITS) + 1];

	memset(places, 0, (digit.mask + 2) * sizeof(*places));
	for (size_t i = 0; i < count; i++)
		places[(radix_key(from, i, size) >> digit.shift & digit.mask) + 1]++;
	for (size_t value = 1; value <= digit.mask; value++)
		places[value] += places[value - 1];
	for (size_t i = 0; i < count; i++)
		memcpy(to + places[radix_key(from, i, size) >> digit.shift & digit.mask]++ * size,
		       from + i * size, size);
}

/* As qsort() with compare_u64(): each item starts with its uint64_t. Equal ones keep their order.
 */
static inline __attribute__((always_inline)) void radix_sort(void *items, size_t count, size_t size)
{
	uint64_t varying = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying |= radix_key(items, i, size) ^ radix_key(items, 0, size);
		is_sorted &= radix_key(items, i - 1, size) <= radix_key(items, i, size);
	}
	if (is_sorted)
		return;

	AUTO_FREE char *spare = xreallocarray(NULL, count, size);
	/* About as many values of a digit as there are items. */
	const int bits = MIN(64 - __builtin_clzll(count), RADIX_MOST_BITS);
	char *from = items;

	if (count < RADIX_FEWEST_ITEMS) {
		radix_insert_each(items, count, size, spare);
		return;
	}
	while (varying) {
		const struct radix_digit digit = { __builtin_ctzll(varying), BIT(bits) - 1 };
		char *to = from == spare ? items : spare;

		radix_pass(from, to, count, size, digit);
		varying &= ~(digit.mask << digit.shift);
		from = to;
	}
	if (from == spare)
		memcpy(items, spare, count * size);
}

#define vector_radix_sort(vector) \
	radix_sort((vector)->items, (vector)->count, sizeof(*(vector)->items))
