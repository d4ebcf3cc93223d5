/* Reads a recording into export_samples. */
#pragma once

#include "ui/export/samples.h"
#include "util/profile/filter.h"

enum weighing {
	WEIGH_EVENTS,
	WEIGH_OFF_CPU, /* time blocked */
	WEIGH_WALL,    /* time running, runnable and blocked */
};

struct collection {
	struct export_samples *samples;
	struct stacks *stacks;
	const struct filter *filter;
	enum weighing weighing;
	const char *event;	   /* the name of the only one to take; NULL for all */
	const char *symbol_filter; /* a part of the sampled function's name; may be NULL */
};

MUST_CHECK struct error *export_collect(const struct collection *collection);
