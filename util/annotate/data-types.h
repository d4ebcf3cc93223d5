/* The data types that a profile's samples touched, with each member's part. */
#pragma once

#include "util/annotate/annotator.h"

/* A member at any depth, in the order of their offsets; the first is the type itself. */
struct type_field {
	const char *type_name, *name; /* the name is empty if it has none */
	const char *path;	      /* "in.count" */
	uint64_t offset, size;
	unsigned depth;
	bool opens;   /* its members follow */
	bool is_leaf; /* the smallest thing that can be moved: a union is one */
	bool is_hot;  /* a leaf with a notable share, which is smaller than a cache line */
	struct sample_sum sum;
};

struct type_hit {
	uint64_t offset;
	struct sample_sum sum;
};

struct type_hole {
	uint64_t offset, size;
};

struct annotated_type {
	const struct data_type *type;
	struct sample_sum sum;
	VECTOR(struct type_hit) hits;

	VECTOR(struct type_field) fields;
	bool is_cut; /* it has more members than are listed */
	VECTOR(struct type_hole) holes;
	/* Of the hot members, if the object starts on a line; and the lines that they would need.
	 */
	uint64_t hot_bytes, hot_lines, packed_lines;
};

struct event_types {
	const struct metric *metric;
	struct typing typing;
	VECTOR(struct annotated_type *) types; /* heaviest first */
};

struct type_choice {
	const char *type, *function; /* NULL for all */
	double percent_limit;
};

struct data_types {
	VECTOR(struct event_types) events;
	uint32_t line_size;
	struct arena arena;
};

/* The profile has FACT_DATA_TYPE. A name without samples is an error. `types` starts zeroed. */
MUST_CHECK struct error *data_types_read(struct data_types *types, const struct profile *profile,
					 const struct type_choice *wanted);
void data_types_deinit(struct data_types *types);

/* The samples at offsets from `start` on, up to `end`. */
struct sample_sum annotated_type_sum(const struct annotated_type *type, uint64_t start,
				     uint64_t end);

/* Fills in all that follows the hits. */
void annotated_type_lay_out(struct annotated_type *type, uint32_t line_size, struct arena *arena);
