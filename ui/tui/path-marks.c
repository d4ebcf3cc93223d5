#include "ui/tui/path-marks.h"

static const char marks[ACTIVITIES] = {
	[ACTIVITY_RUNNING] = '*', [ACTIVITY_UNSAMPLED] = '*', [ACTIVITY_RUNNABLE] = '+',
	[ACTIVITY_BLOCKED] = '=', [ACTIVITY_UNKNOWN] = '!',
};

static bool is_on_lane(const struct path_piece *part, const struct lane *lane)
{
	if (lane->history)
		return lane->history->task == part->life->task;
	return part->piece->cpu == lane->cpu &&
	       (piece_is_running(part->piece) || part->piece->activity == ACTIVITY_RUNNABLE);
}

void path_marks_draw(const struct critical_path *path, const struct lane *lane,
		     const struct time_window *window, struct strip strip)
{
	for (int column = 0; column < window->columns; column++) {
		const uint64_t start = window_time(window, column);
		const struct path_piece *part =
			path_piece_at(path, start + (window_time(window, column + 1) - start) / 2);

		if (part && is_on_lane(part, lane))
			draw_fill(strip_part(strip, column, 1), STYLE_MATCH,
				  marks[part->piece->activity]);
	}
}
