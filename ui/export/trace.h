/* A schedule as Trace Event JSON, which Perfetto and chrome://tracing open. */
#pragma once

#include "ui/text/output.h"
#include "util/path/path.h"

/* The path may be empty. */
void export_trace(const struct timeline *timeline, const struct critical_path *path,
		  const struct filter *filter, struct output *output);
