/* perf's colours for percentages. */
#pragma once

#include "ui/output.h"

#define HIGH_PERCENT 5.0
#define NOTABLE_PERCENT 0.5

static inline void output_set_percent_colour(struct output *output, double percent)
{
	if (percent > NOTABLE_PERCENT)
		output_set_colour(output, percent >= HIGH_PERCENT ? COLOUR_RED : COLOUR_GREEN);
}
