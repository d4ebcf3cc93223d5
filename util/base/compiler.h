/* Small language helpers that every file may use. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(number) (UINT64_C(1) << (number))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))
#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Calls function(&variable) when the variable leaves its scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))

/* Defines destroy_cleanup(), so that a pointer can be declared CLEANUP(destroy_cleanup). */
#define DEFINE_CLEANUP(type, destroy)                        \
	static inline void destroy##_cleanup(type **pointer) \
	{                                                    \
		if (*pointer)                                \
			destroy(*pointer);                   \
	}

/* Moves a pointer out of a variable, typically one with a cleanup. */
#define TAKE(variable)                                    \
	({                                                \
		__typeof__(variable) taken_ = (variable); \
		(variable) = NULL;                        \
		taken_;                                   \
	})

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Records can start at any byte, so arrays inside them are read through this type. */
typedef uint64_t unaligned_u64 __attribute__((aligned(1), may_alias));

#define CACHE_LINE_SIZE 64

/* Starts fetching memory that will be wanted soon. Any address will do. */
static inline void prefetch(const void *address)
{
	__builtin_prefetch(address);
	/* Or gcc takes a function that only prefetches to have no effect, and drops calls to it. */
	__asm__ volatile("");
}

static inline void prefetch_bytes(const void *start, size_t size)
{
	for (size_t at = 0; at + 1 < size; at += CACHE_LINE_SIZE)
		prefetch((const char *)start + at);
	prefetch((const char *)start + size - 1);
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0.0;
}

/* The least of these sorted values that this share of them do not pass; 0 if there are none. */
static inline uint64_t percentile_of(const uint64_t *sorted, size_t count, unsigned percent)
{
	const size_t rank = (count * percent + 99) / 100;

	return rank ? sorted[rank - 1] : 0;
}

/* For qsort(). */
static inline int compare_u64(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
