/* The keys that work in every view: moving, searching, help and leaving. */
#pragma once

#include "ui/tui/view.h"

extern const struct binding common_keys[];
