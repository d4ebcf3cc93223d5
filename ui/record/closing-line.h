/* What a recorder says last. */
#pragma once

#include "util/doctor/spot-check.h"
#include "util/record/recorder.h"

void show_closing_line(const struct record_options *options, const struct record_summary *summary,
		       const struct spot_check *stacks);
