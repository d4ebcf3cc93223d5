/* Measures the one command that this process is about to start, with its children. */
#pragma once

#include "util/compare/runs.h"

#define METER_COUNTERS 3

struct meter {
	int counters[METER_COUNTERS]; /* -1 where the machine cannot count */
};

void meter_start(struct meter *meter);

/* Once the command has been reaped. */
void meter_stop(struct meter *meter, struct run_totals *totals);
