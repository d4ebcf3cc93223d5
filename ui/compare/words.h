/* A comparison's figures and sentences, which the text and the Markdown share. */
#pragma once

#include "util/compare/callers.h"
#include "util/compare/turns.h"

/* What is said beside the comparison itself. */
struct compare_result {
	const struct run_comparison *comparison;
	const char *names[SIDES]; /* printable */
	enum stop_reason stop;
	unsigned limit;	      /* of the functions listed; 0 for all */
	double check_percent; /* negative without --check */
};

static inline bool compare_check_fails(const struct compare_result *result)
{
	return result->check_percent >= 0 &&
	       comparison_regression_percent(result->comparison) > result->check_percent;
}

enum compare_cell {
	CELL_BEFORE,
	CELL_AFTER,
	CELL_CHANGE,
	CELL_INTERVAL,
	CELL_VERDICT,
	CELL_COUNT,
};

struct compare_row {
	const char *name;
	const char *cells[CELL_COUNT];
	int direction;
	const struct subject *subject; /* NULL for a total */
};

struct compare_rows {
	VECTOR(struct compare_row) list;
};

struct wording {
	const struct compare_result *result;
	/* Adds text from a recording, in the form that keeps it text. */
	void (*add_name)(struct strbuf *out, const char *name);
	struct compare_rows totals, functions;
	VECTOR(const char *) remarks; /* paragraphs */
	struct arena arena;
};

/* Fills in a wording that has only its first two members. */
void wording_init(struct wording *wording);
void wording_deinit(struct wording *wording);

extern const char *const cell_headings[CELL_COUNT];

/* "+14.9 ms via parse < main", with as many callers as fit in `columns`, and at least one. */
void wording_add_chain(struct strbuf *out, const struct wording *wording,
		       const struct caller_chain *chain, int columns);

/* "slower" and "faster" for a time, "higher" and "lower" for the rest, or "unchanged". */
const char *total_verdict(const struct run_comparison *comparison, enum total total);
const char *function_verdict(const struct subject *subject);
