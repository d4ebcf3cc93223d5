/*
 * Output that is mostly copies of texts made earlier. The caller only notes where each copy goes;
 * a second thread makes the copies and writes them.
 */
#pragma once

#include "ui/text/output.h"
#include "util/base/parallel.h"
#include "util/base/vector.h"

struct quotation {
	const char *bytes;
	uint32_t length;
	uint32_t place; /* in the batch's own text */
};

struct gather_batch {
	struct strbuf text;
	VECTOR(struct quotation) quotations;
};

/* The output is not the caller's to touch until gather_flush(). It must not move. */
struct gather {
	struct gather_batch filling; /* the caller adds to its text */
	struct gather_batch writing;
	struct output *output;
	bool uses_thread;
	struct task task;
};

void gather_init(struct gather *gather, struct output *output, unsigned jobs);

/* Flushes first. */
void gather_deinit(struct gather *gather);

/* Adds quotations for the caller to fill. Their bytes stay as they are until gather_flush(). */
static inline struct quotation *gather_quote(struct gather *gather, size_t count)
{
	vector_reserve(&gather->filling.quotations, gather->filling.quotations.count + count);
	gather->filling.quotations.count += count;
	return gather->filling.quotations.items + gather->filling.quotations.count - count;
}

/* The place of a quotation that follows the text so far. */
static inline uint32_t gather_place(const struct gather *gather)
{
	return (uint32_t)gather->filling.text.length;
}

/* As output_check(): call it after each row. */
MUST_CHECK struct error *gather_check(struct gather *gather);

/* Moves everything into the output, and waits for that. */
void gather_flush(struct gather *gather);
