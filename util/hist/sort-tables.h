/* The tables of sort keys. Each ends with { 0 }. */
#pragma once

#include "util/hist/sort-key.h"

extern const struct sort_key address_sort_keys[]; /* what lies at a code or data address */
extern const struct sort_key type_sort_keys[];	  /* the type of what an instruction touched */
extern const struct sort_key sample_sort_keys[];  /* everything else that a sample says */

/* What has no name comes last. */
static inline int compare_texts(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : COMPARE(!a, !b);
}

#define LETTERS_IN_RANK 7

/* A rank that agrees with compare_texts(). Only NULL's has the top bit. */
static inline uint64_t rank_text(const char *text, size_t depth)
{
	uint64_t letters = 0;

	if (!text)
		return BIT(63);
	text += strnlen(text, depth * LETTERS_IN_RANK);
	memcpy(&letters, text, strnlen(text, LETTERS_IN_RANK));
	return __builtin_bswap64(letters) >> 8;
}
