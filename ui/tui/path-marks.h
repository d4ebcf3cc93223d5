/* The critical path, drawn over the lanes of a timeline. */
#pragma once

#include "ui/tui/lanes.h"
#include "util/path/path.h"

#define PATH_LEGEND "Critical path:   * running   + runnable   = asleep   ! unknown"

/* Marks the columns in whose middle the path is on this lane. */
void path_marks_draw(const struct critical_path *path, const struct lane *lane,
		     const struct time_window *window, struct strip strip);
