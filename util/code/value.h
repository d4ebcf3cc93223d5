/* What is known of a register's value without running the code. */
#pragma once

#include "util/code/objects.h"

enum value_kind {
	VALUE_NUMBER,	/* or a pointer of which nothing is known */
	VALUE_STATIC,	/* counted from the binary's load address */
	VALUE_FRAME,	/* from the call frame's address */
	VALUE_POINTER,	/* from the start of `object` */
	VALUE_CONFLICT, /* the paths that lead here disagree */
};

/* It is `offset` plus `stride` times an unknown number. */
struct value {
	const struct object_kind *object;
	uint64_t offset; /* wraps round when negative */
	int32_t stride;
	uint16_t unknown; /* tells that number from the others in its block of code; 0 does not */
	uint8_t kind;
};

#define VALUE_UNKNOWN ((struct value){ .stride = 1 })

static inline struct value value_pointer(const struct object_kind *object, uint64_t offset)
{
	return object ? (struct value){ object, offset, .kind = VALUE_POINTER } : VALUE_UNKNOWN;
}

static inline uint64_t value_stride(const struct value *value)
{
	return (uint64_t)labs(value->stride);
}

static inline bool value_is_constant(const struct value *value)
{
	return value->kind == VALUE_NUMBER && !value->stride;
}

/* base + index * multiplier */
struct value value_sum(struct value base, struct value index, int64_t multiplier);

/*
 * Widens `value` to cover `other` too, and returns whether it changed. A compiler gives a register
 * one meaning where paths meet, so a typed pointer also speaks for an untyped one.
 */
bool value_merge(struct object_kinds *kinds, struct dso *dso, struct value *value,
		 struct value other);
