/* A progress bar on standard error, for work that takes long enough to notice. */
#pragma once

#include "ui/text/output.h"
#include "util/base/progress.h"

struct progress_bar {
	const struct output *output;
	uint64_t next_draw;
	bool drawn;
};

/* Shows nothing unless standard error is a terminal, nor once `output` is writing to one. */
struct progress progress_bar_init(struct progress_bar *bar, const struct output *output);
