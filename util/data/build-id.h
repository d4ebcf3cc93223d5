/* The identity of a binary's contents. */
#pragma once

#include "util/base/strbuf.h"

/* All that a recording keeps of a longer one. */
#define BUILD_ID_MAX_SIZE 20

struct build_id {
	uint8_t size;			  /* 0 for none */
	uint8_t bytes[BUILD_ID_MAX_SIZE]; /* zero after `size` */
};

static inline struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = { .size = (uint8_t)MIN(size, BUILD_ID_MAX_SIZE) };

	if (id.size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

/* Sizes are not compared: old recordings pad short ids with zeros and do not say so. */
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, BUILD_ID_MAX_SIZE) == 0;
}

static inline void build_id_add_text(const struct build_id *id, struct strbuf *out)
{
	for (size_t i = 0; i < id->size; i++)
		strbuf_addf(out, "%02x", id->bytes[i]);
}
