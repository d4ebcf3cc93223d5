/*
 * The lines of timehist's table. They are laid out in batches on another core, so a line refers to
 * nothing that changes.
 */
#pragma once

#include "ui/sched/timehist.h"
#include "util/base/parallel.h"

#define LABEL_WIDTH 30
#define LOST_DURATION UINT64_MAX

/* A task's column, padded. */
struct label {
	const char *text;
	size_t length;
};

struct line {
	uint64_t time;
	struct label label;
	size_t words_end; /* in the batch's `words` */
	int32_t cpu;
	char mark; /* for --cpu-visual */
	bool is_switch;

	/* Only for a switch. */
	bool is_estimate;
	char state;
	int16_t priority;
	uint64_t wait, delay, run, before_migration;
	const struct chain *chain;
};

struct line_batch {
	VECTOR(struct line) lines;
	struct strbuf words; /* what each line says after its numbers, but for a chain */
};

struct lines {
	/* The caller sets these. */
	struct output *output;
	const struct timehist_format *format;
	size_t cpu_count;
	unsigned jobs;

	struct line_batch open, closed;
	struct strbuf text; /* of the closed batch */
	struct task layout;
};

void lines_add_headings(struct lines *lines);

/* The caller fills the line in, adds any words to lines->open.words, and calls lines_end(). */
static inline struct line *lines_begin(struct lines *lines)
{
	vector_reserve(&lines->open.lines, lines->open.lines.count + 1);
	return &lines->open.lines.items[lines->open.lines.count++];
}

MUST_CHECK struct error *lines_end(struct lines *lines);

/* Hands every remaining line to the output, and frees the batches. */
void lines_finish(struct lines *lines);
