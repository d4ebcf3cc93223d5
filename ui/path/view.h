/* The critical path in text and JSON. */
#pragma once

#include "ui/cli/reading.h"
#include "util/path/estimates.h"
#include "util/path/steps.h"
#include "util/report/report.h"

struct path_result {
	const struct critical_path *path;
	const struct what_ifs *what_ifs;
	uint64_t estimated_length; /* if there are any */
	struct path_gains gains;
};

/* There may be no steps, and `report` may be NULL. With -v, command lines are whole. */
void path_show_text(struct output *output, const struct path_result *result,
		    const struct path_steps *steps, const struct report *report,
		    const struct reading_options *options);
void path_show_json(struct output *output, const struct path_result *result,
		    const struct path_steps *steps, const struct report *report);
