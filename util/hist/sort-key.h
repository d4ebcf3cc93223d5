/* Sort keys. One row of a table says how a key groups samples, orders them and shows them. */
#pragma once

#include "util/hist/point.h"

struct sort_key {
	const char *name, *heading;

	/* Equal for points that compare equal. Without compare() it is also the order, ascending.
	 */
	uint64_t (*hash)(const struct sort_key *key, const struct hist_point *point);
	int (*compare)(const struct sort_key *key, const struct hist_point *a,
		       const struct hist_point *b);
	/* The column's text, without padding. */
	void (*format)(const struct sort_key *key, const struct hist_point *point,
		       struct strbuf *out);

	int least_width; /* of the column, which also fits its heading and its texts */
	bool aligns_right;

	unsigned facts;	   /* the enum fact that it reads */
	bool reads_call;   /* it reads point->call, and then nothing else */
	bool reads_source; /* it needs debug info */
	const void *data;  /* for keys that share their functions */
};

struct sort_keys {
	VECTOR(const struct sort_key *) list;
};

/* By name or by the start of one, as "sym". NULL if there is none. */
const struct sort_key *sort_key_find(const char *name);

static inline int sort_key_compare(const struct sort_key *key, const struct hist_point *a,
				   const struct hist_point *b)
{
	if (key->compare)
		return key->compare(key, a, b);

	const uint64_t left = key->hash(key, a), right = key->hash(key, b);

	return COMPARE(left, right);
}
