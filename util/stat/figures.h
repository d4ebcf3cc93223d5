/* The figures that follow from counts: rates, instructions per cycle, shares of misses. */
#pragma once

#include "util/stat/sheet.h"

struct figure_kind {
	const char *unit, *name; /* perf's; the unit may be empty */
	int decimals;
};

struct figures {
	VECTOR(struct figure_recipe) of_event;
};

/* Finds for each event what it is divided by, among those that count the same code and cores. */
void figures_init(struct figures *figures, const struct counts *counts);
void figures_deinit(struct figures *figures);

/* NULL if the event has no figure. */
const struct figure_kind *figure_kind_of(const struct figures *figures, uint32_t event);

/* NAN if a part was not counted, or the divisor is 0. */
double figure_value(const struct figures *figures, const struct count_sheet *sheet, size_t place,
		    uint32_t event);
