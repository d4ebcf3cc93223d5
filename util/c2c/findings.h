/* The contended lines and arrays, judged and ranked by cost. */
#pragma once

#include "util/c2c/array-verdict.h"

#define MOST_BLIND_SPOTS 3

struct finding {
	struct c2c_line
		*line; /* the busiest; its rows are filled, even if the tables leave it out */
	size_t lines;  /* more than 1 for an array, or for one cause without a verdict */
	uint64_t contended, cycles;
	bool is_array;
	struct array_shape array;
	struct line_parts parts;
	struct verdict verdict;
};

/* Why a recording without findings does not show that there is no contention. */
enum doubt {
	DOUBT_NONE,
	DOUBT_FEW_SAMPLES,
	DOUBT_NO_LOADS,
	DOUBT_NO_HITMS,
	DOUBT_MANY_LEFT_OUT,
	DOUBT_MANY_LOST,
	DOUBT_SELDOM_AT_ONCE,
	DOUBT_LIGHT_SHARING,
};

/* A function, or a binary's code without names, whose timer samples were left out. */
struct blind_spot {
	const struct frame *frame; /* one of them */
	uint64_t samples;
};

/* Written lines that keep changing hands, but whose samples are too sparse to overlap. */
struct light_sharing {
	uint64_t lines, samples;
	const struct c2c_line *busiest;
};

struct findings {
	const struct c2c *c2c;
	VECTOR(struct finding) list; /* those with a verdict come first */
	size_t with_verdict;
	size_t minor_lines; /* contended too little to be judged without --show-all */
	enum doubt doubt;
	VECTOR(struct blind_spot) blind_spots; /* the largest few */
	struct light_sharing light_sharing;
	struct arena arena;
};

/* The findings need findings_deinit() even after a failure. */
MUST_CHECK struct error *findings_init(struct findings *findings, struct c2c *c2c);
void findings_deinit(struct findings *findings);

/* The instruction with the most samples. */
const struct access_site *finding_busiest_site(const struct finding *finding);

/* Of its line, or of an array's first. */
static inline uint64_t finding_address(const struct finding *finding)
{
	return finding->is_array ? finding->array.address : finding->line->address;
}
