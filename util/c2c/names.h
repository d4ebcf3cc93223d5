/* Names for the bytes of a line: from debug info, else from a symbol, else from the mapping. */
#pragma once

#include "util/c2c/c2c.h"
#include "util/code/data-object.h"

enum owner_kind {
	OWNER_MAPPING,
	OWNER_SYMBOL,
	OWNER_VARIABLE,
	OWNER_POINTEE, /* known only by the type of a pointer to it */
};

struct data_name {
	const char *name;  /* "stats.enqueued", "struct queue.head", "table+0x8", "[heap]+0x2a8" */
	const char *owner; /* what it is part of: "stats", "struct queue", "table", "[heap]" */
	enum owner_kind owner_kind;
	uint64_t owner_size;
	const char *type, *declaration; /* of an owner that is a variable; otherwise empty */
	bool is_member;			/* debug info gave the name and the two below */
	int64_t start;			/* from the line's start */
	uint64_t size;
};

bool data_names_share_owner(const struct data_name *a, const struct data_name *b);

/* A shared mapping in plain words, if the kernel's path for it names no real file; else false. */
bool shared_memory_add_name(struct strbuf *out, const struct map *map);

struct line_namer {
	struct object_finder *finder;
	const struct c2c_line *line;
	struct arena *arena; /* takes the names */
	bool has_objects;
	VECTOR(struct placed_object) objects; /* that the accessing instructions point to */
};

void line_namer_deinit(struct line_namer *namer);
struct data_name line_namer_name(struct line_namer *namer, uint32_t offset);
