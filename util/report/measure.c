#include "util/report/measure.h"

#include "util/base/text.h"

/* An abbreviation takes the first that fits, so "overhead" comes before its longer forms. */
static const struct measure_info measures[] = {
	[MEASURE_OVERHEAD] = { "overhead", "Overhead", 8, FORM_PERCENT },
	[MEASURE_CHILDREN] = { "overhead_children", "Children", 8, FORM_PERCENT },
	[MEASURE_KERNEL] = { "overhead_sys", "sys", 8, FORM_PERCENT },
	[MEASURE_USER] = { "overhead_us", "usr", 8, FORM_PERCENT },
	[MEASURE_SAMPLES] = { "sample", "Samples", 12, FORM_COUNT },
	[MEASURE_PERIOD] = { "period", "Period", 12, FORM_COUNT },
	[MEASURE_LATENCY] = { "latency", "Latency", 8, FORM_PERCENT },
	[MEASURE_CHILDREN_LATENCY] = { "latency_children", "Latency", 7, FORM_PERCENT },
	[MEASURE_CYCLES_SHARE] = { "block_overhead", "Sampled Cycles%", 15, FORM_PERCENT },
	[MEASURE_CYCLES] = { "block_cycles", "Sampled Cycles", 14, FORM_SCALED },
	[MEASURE_MEAN_CYCLES_SHARE] = { "block_mean_overhead", "Avg Cycles%", 11, FORM_PERCENT },
	[MEASURE_MEAN_CYCLES] = { "block_mean_cycles", "Avg Cycles", 10, FORM_SCALED },
};

const struct measure_info *measure_info(enum measure measure)
{
	return &measures[measure];
}

enum measure measure_find(const char *name)
{
	for (enum measure measure = MEASURE_OVERHEAD; measure < ARRAY_SIZE(measures); measure++) {
		if (text_starts_with(measures[measure].name, name))
			return measure;
	}
	return MEASURE_NONE;
}

uint64_t measure_value(enum measure measure, const struct hist_weight *weight)
{
	switch (measure) {
	case MEASURE_CHILDREN:
		return weight->children;
	case MEASURE_KERNEL:
		return weight->kernel_period;
	case MEASURE_USER:
		return weight->user_period;
	case MEASURE_LATENCY:
		return weight->latency;
	case MEASURE_CHILDREN_LATENCY:
		return weight->children_latency;
	case MEASURE_SAMPLES:
		return weight->samples;
	case MEASURE_MEAN_CYCLES_SHARE:
	case MEASURE_MEAN_CYCLES:
		return weight->samples ? weight->period / weight->samples : 0;
	default:
		return weight->period;
	}
}
