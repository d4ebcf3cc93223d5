/* A schedule as Trace Event JSON, which Perfetto and chrome://tracing open. */
#pragma once

#include "ui/text/output.h"
#include "util/profile/filter.h"
#include "util/sched/timeline.h"

void export_trace(const struct timeline *timeline, const struct filter *filter,
		  struct output *output);
