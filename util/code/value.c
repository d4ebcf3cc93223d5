#include "util/code/value.h"

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		const uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static uint64_t magnitude(uint64_t number)
{
	return (int64_t)number < 0 ? -number : number;
}

/* One that is too large says no more than 1 does. */
static void set_stride(struct value *value, uint64_t stride, uint16_t unknown)
{
	const bool fits = magnitude(stride) <= INT32_MAX;

	value->stride = fits ? (int32_t)stride : 1;
	value->unknown = fits ? unknown : 0;
}

struct value value_sum(struct value base, struct value index, int64_t multiplier)
{
	if (base.kind == VALUE_CONFLICT || index.kind == VALUE_CONFLICT) {
		/* What conflicts is an index, if it is scaled or stands beside an address. */
		if (index.kind == VALUE_CONFLICT && (multiplier != 1 || base.kind != VALUE_NUMBER))
			index = VALUE_UNKNOWN;
		else if (index.kind != VALUE_NUMBER && multiplier == 1)
			base = base.kind == VALUE_CONFLICT ? VALUE_UNKNOWN : base;
		if (base.kind == VALUE_CONFLICT || index.kind == VALUE_CONFLICT)
			return (struct value){ .kind = VALUE_CONFLICT };
	}
	if (index.kind != VALUE_NUMBER && multiplier == 1 && base.kind == VALUE_NUMBER)
		return value_sum(index, base, 1);
	if (index.kind != VALUE_NUMBER) {
		if (labs(multiplier) == 1)
			return VALUE_UNKNOWN;
		index = VALUE_UNKNOWN;
	}

	const uint64_t own = (uint64_t)base.stride;
	const uint64_t added = (uint64_t)index.stride * (uint64_t)multiplier;

	base.offset += index.offset * (uint64_t)multiplier;
	if (!own || (base.unknown && base.unknown == index.unknown))
		set_stride(&base, own + added, index.unknown);
	else if (added)
		set_stride(&base, common_divisor(magnitude(own), magnitude(added)), 0);
	return base;
}

static bool is_same_static(struct object_kinds *kinds, struct dso *dso, uint64_t a, uint64_t b)
{
	uint64_t offset;

	if (a == b)
		return true;

	const struct object_kind *lower = object_of_static(kinds, dso, MIN(a, b), &offset);

	return lower && offset + (MAX(a, b) - MIN(a, b)) <= lower->size;
}

/* Makes two pointers count from one object: that which both of them are sure to point into. */
static bool align_pointers(struct object_kinds *kinds, struct value *a, struct value *b)
{
	if (a->object == b->object)
		return true;
	if (a->object->size < b->object->size)
		return align_pointers(kinds, b, a);
	if (!type_is_same(a->object->type, b->object->type)) {
		if (!type_holds(a->object->type, a->offset - b->offset, b->object->type))
			return false;
		a->offset = b->offset;
	}

	const bool is_plain =
		!b->object->is_variable && !b->object->holder && !b->object->is_sequence;

	a->object = b->object = is_plain ? b->object : object_of_type(kinds, b->object->type);
	return true;
}

static struct value merged(struct object_kinds *kinds, struct dso *dso, struct value a,
			   struct value b)
{
	const struct value conflict = { .kind = VALUE_CONFLICT };

	if (a.kind != b.kind) {
		const struct value low = a.kind < b.kind ? a : b;
		struct value high = a.kind < b.kind ? b : a;

		if (high.kind != VALUE_POINTER)
			return value_is_constant(&low) ? high : conflict;
		if (high.object->is_variable && !value_is_constant(&low))
			high.object = object_of_type(kinds, high.object->type);
		return high;
	}
	if (a.kind == VALUE_CONFLICT ||
	    (a.kind == VALUE_STATIC && !is_same_static(kinds, dso, a.offset, b.offset)) ||
	    (a.kind == VALUE_POINTER && !align_pointers(kinds, &b, &a)))
		return conflict;
	set_stride(&a,
		   common_divisor(common_divisor(value_stride(&a), value_stride(&b)),
				  magnitude(a.offset - b.offset)),
		   0);
	return a;
}

bool value_merge(struct object_kinds *kinds, struct dso *dso, struct value *value,
		 struct value other)
{
	const struct value before = *value;

	*value = merged(kinds, dso, before, other);
	value->unknown = 0;
	return value->kind != before.kind || value->object != before.object ||
	       value->offset != before.offset || value_stride(value) != value_stride(&before);
}
