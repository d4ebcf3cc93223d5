/* Counter reads are running totals. Each one that has moved is a sample of its own event. */
#pragma once

#include "util/data/sample.h"

/* A zeroed set is empty. */
struct counter_totals {
	struct table totals;
	struct arena arena;
};

void counter_totals_deinit(struct counter_totals *counters);

/* The event of one of a sample's counters, or NULL if unknown, and how far it has moved. */
const struct event *counter_totals_advance(struct counter_totals *counters,
					   const struct events *events, const struct sample *sample,
					   size_t index, uint64_t *period);
