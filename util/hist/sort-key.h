/* Sort keys. One row of a table says how a key groups samples, orders them and shows them. */
#pragma once

#include "util/hist/point.h"

/* Which of a point's addresses a key looks at. */
enum key_subject {
	SUBJECT_NONE,
	SUBJECT_CALL, /* point->call, and then nothing else */
	SUBJECT_FROM,
	SUBJECT_TO,
	SUBJECT_DATA,
	SUBJECT_LINE,
};

/* What a key's value is, for views that keep types. */
enum key_type {
	KEY_TEXT,
	KEY_NUMBER,  /* hash(), signed */
	KEY_TOTAL,   /* hash(), times the entry's samples */
	KEY_SYMBOL,  /* the function or variable of its subject */
	KEY_ADDRESS, /* the same, with the address in it */
	KEY_THREAD,
};

/* Options that change how some keys show their values. */
enum key_style {
	STYLE_FULL_PATHS = 1 << 0, /* of source files */
	STYLE_NANOSECONDS = 1 << 1,
	STYLE_RAW_TRACE = 1 << 2,
	STYLE_VERBOSE = 1 << 3,
};

struct sort_key {
	const char *name, *heading;

	/* Equal for equal points. Without compare() it is also the order, ascending. */
	uint64_t (*hash)(const struct sort_key *key, const struct hist_point *point);
	int (*compare)(const struct sort_key *key, const struct hist_point *a,
		       const struct hist_point *b);
	/* The column's text, without padding. */
	void (*format)(const struct sort_key *key, const struct hist_point *point,
		       struct strbuf *out);

	int least_width;   /* of the column, which also fits its heading and its texts */
	int unnamed_width; /* the least, once an entry has no symbol */
	bool aligns_right;
	bool ragged;	     /* not padded at the end of a line */
	bool descends;	     /* without compare(): the highest hash() comes first */
	bool is_of_function; /* its value is the same all over a function */
	enum key_type type;
	enum key_subject subject;

	unsigned facts;	   /* the enum fact that it reads */
	bool reads_source; /* it needs debug info */
	unsigned styles;   /* the enum key_style that it heeds */
	unsigned style;	   /* those of them that are on */
	const void *data;  /* for keys that share their functions */

	/* Optional beside compare(), for speed: see sort_key_rank(). */
	uint64_t (*rank)(const struct sort_key *key, const struct hist_point *point, size_t depth);
	/* If format()'s text can differ between builds or runs: the part that does not. */
	void (*format_stable)(const struct sort_key *key, const struct hist_point *point,
			      struct strbuf *out);
};

struct sort_keys {
	VECTOR(const struct sort_key *) list;
};

/* By name or by the start of one, as "sym". NULL if there is none. */
const struct sort_key *sort_key_find(const char *name);

/* Takes symoff's place beside a type: it has the instruction that gave the type, despite skid. */
extern const struct sort_key accessing_instruction_key;

/* The key itself, or a copy in the arena if it heeds any of these styles. */
const struct sort_key *sort_key_in_style(const struct sort_key *key, unsigned style,
					 struct arena *arena);

/* Every key's name, separated by spaces. */
void sort_keys_add_names(struct strbuf *out);

/* The call at the address that a key with a subject looks at. */
struct call sort_key_call(const struct sort_key *key, const struct hist_point *point);

static inline int sort_key_compare(const struct sort_key *key, const struct hist_point *a,
				   const struct hist_point *b)
{
	if (key->compare)
		return key->compare(key, a, b);

	const uint64_t left = key->hash(key, a), right = key->hash(key, b);

	return key->descends ? COMPARE(right, left) : COMPARE(left, right);
}

/*
 * Points of different ranks are in that order. Those of one rank may differ too, and can be ranked
 * again at the next depth, as texts are by their next few letters.
 */
static inline uint64_t sort_key_rank(const struct sort_key *key, const struct hist_point *point,
				     size_t depth)
{
	if (key->compare)
		return key->rank ? key->rank(key, point, depth) : 0;
	return key->descends ? ~key->hash(key, point) : key->hash(key, point);
}
