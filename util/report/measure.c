#include "util/report/measure.h"

#include "util/base/text.h"

#define BREAKDOWN(part) 0, FORM_BREAKDOWN, FACT_DATA_SRC, part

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
	[MEASURE_WEIGHT1] = { "weight1", "Weight1", 8, FORM_MEAN, FACT_WEIGHT, 0 },
	[MEASURE_WEIGHT2] = { "weight2", "Weight2", 8, FORM_MEAN, FACT_LATENCY, 1 },
	[MEASURE_WEIGHT3] = { "weight3", "Weight3", 8, FORM_MEAN, FACT_LATENCY, 2 },
	[MEASURE_OPERATION] = { "op", "Mem Op", BREAKDOWN(BREAKDOWN_OPERATION) },
	[MEASURE_CACHE] = { "cache", "Cache", BREAKDOWN(BREAKDOWN_CACHE) },
	[MEASURE_MEMORY] = { "memory", "Memory", BREAKDOWN(BREAKDOWN_MEMORY) },
	[MEASURE_SNOOP] = { "snoop", "Snoop", BREAKDOWN(BREAKDOWN_SNOOP) },
	[MEASURE_TLB] = { "dtlb", "D-TLB", BREAKDOWN(BREAKDOWN_TLB) },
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
		if (measures[measure].form != FORM_BREAKDOWN &&
		    text_starts_with(measures[measure].name, name))
			return measure;
	}
	return MEASURE_NONE;
}

enum measure measure_find_breakdown(const char *name)
{
	for (enum measure measure = MEASURE_OPERATION; measure <= MEASURE_TLB; measure++) {
		if (text_equal(measures[measure].name, name))
			return measure;
	}
	return text_equal(name, "mem") ? MEASURE_MEMORY : MEASURE_NONE;
}

static uint64_t tenths_of_mean(uint64_t sum, uint64_t count)
{
	return sum / count * 10 + (sum % count * 10 + count / 2) / count;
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
	case MEASURE_WEIGHT1:
	case MEASURE_WEIGHT2:
	case MEASURE_WEIGHT3:
		return weight->memory
			       ? tenths_of_mean(weight->memory->latencies[measures[measure].part],
						weight->samples)
			       : 0;
	case MEASURE_SAMPLES:
		return weight->samples;
	case MEASURE_MEAN_CYCLES_SHARE:
	case MEASURE_MEAN_CYCLES:
		return weight->samples ? weight->period / weight->samples : 0;
	default:
		return weight->period;
	}
}
