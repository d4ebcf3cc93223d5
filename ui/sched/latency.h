/* sched latency as perf's table, as a histogram, and as JSON. */
#pragma once

#include "ui/text/output.h"
#include "util/sched/latency.h"

void latency_show_table(struct output *output, const struct latency *latency);
void latency_show_histogram(struct output *output, const struct latency *latency,
			    enum latency_scale scale);
void latency_show_json(struct output *output, const struct latency *latency,
		       enum latency_scale scale);
