/* Reference-counted strings in a red-black tree: equal texts are one pointer. */
#pragma once

#include "util/base/compiler.h"

#include <bsd/sys/tree.h>

struct pooled_string;

/* A zeroed pool is empty. */
struct string_pool {
	RB_HEAD(string_tree, pooled_string) tree;
};

/* Returns the pool's copy, with one more reference. */
const char *string_pool_get(struct string_pool *pool, const char *text);
void string_pool_put(struct string_pool *pool, const char *pooled);

/* Frees every string, whatever its references. */
void string_pool_deinit(struct string_pool *pool);
