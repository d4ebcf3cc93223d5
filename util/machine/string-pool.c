#include "util/machine/string-pool.h"

#include "util/base/alloc.h"

#include <string.h>

struct pooled_string {
	RB_ENTRY(pooled_string) link;
	size_t references;
	const char *text; /* follows the node, except in a key for searching */
};

static int compare_strings(const struct pooled_string *a, const struct pooled_string *b)
{
	return strcmp(a->text, b->text);
}

RB_GENERATE_INTERNAL(string_tree, pooled_string, link, compare_strings, UNUSED static)

const char *string_pool_get(struct string_pool *pool, const char *text)
{
	struct pooled_string key = { .text = text };
	struct pooled_string *string = RB_FIND(string_tree, &pool->tree, &key);

	if (!string) {
		const size_t size = strlen(text) + 1;

		string = xcalloc(1, sizeof(*string) + size);
		string->text = memcpy(string + 1, text, size);
		RB_INSERT(string_tree, &pool->tree, string);
	}
	string->references++;
	return string->text;
}

void string_pool_put(struct string_pool *pool, const char *pooled)
{
	struct pooled_string *string = (struct pooled_string *)pooled - 1;

	if (!--string->references)
		free(RB_REMOVE(string_tree, &pool->tree, string));
}

static void free_subtree(struct pooled_string *string)
{
	if (!string)
		return;
	free_subtree(RB_LEFT(string, link));
	free_subtree(RB_RIGHT(string, link));
	free(string);
}

void string_pool_deinit(struct string_pool *pool)
{
	free_subtree(RB_ROOT(&pool->tree));
	RB_INIT(&pool->tree);
}
