/* Percentages, in perf's form and colours. */
#pragma once

#include "ui/text/output.h"

#include <math.h>

#define MOST_PERCENT 1e15
#define HIGH_PERCENT 5.0
#define NOTABLE_PERCENT 0.5

static inline void output_set_percent_colour(struct output *output, double percent)
{
	if (percent > NOTABLE_PERCENT)
		output_set_colour(output, percent >= HIGH_PERCENT ? COLOUR_RED : COLOUR_GREEN);
}

/* What "%*.2f%%" gives: the product is exact in a long double, and ties go to even in both. */
static inline void add_percent(struct strbuf *out, double percent, int width)
{
	strbuf_add_decimal(out, (uint64_t)llrintl((long double)MIN(percent, MOST_PERCENT) * 100), 2,
			   MAX(width - 1, 0));
	strbuf_add_char(out, '%');
}
