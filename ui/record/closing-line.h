/* What a recorder says last. */
#pragma once

#include "util/doctor/spot-check.h"
#include "util/record/recorder.h"

/* Says how the runtime could have named its functions. Does nothing for ORIGIN_OTHER. */
void note_unnamed_runtime(struct notes *notes, enum origin runtime,
			  const struct recorder_setup *setup);

void show_closing_line(const struct record_options *options, const struct record_summary *summary,
		       const struct spot_check *stacks);
