#include "ui/tui/timeline-view.h"

#include "ui/sched/explanation.h"
#include "ui/text/units.h"
#include "ui/tui/dialog.h"
#include "ui/tui/lanes.h"
#include "ui/tui/path-marks.h"
#include "ui/tui/screen.h"
#include "ui/tui/view-loop.h"
#include "util/sched/selection.h"

#define CPU_LABEL_WIDTH 9
#define THREAD_LABEL_WIDTH 23
#define TICK_COLUMNS 14
#define NARROWEST_SPAN NS_PER_US

struct timeline_view {
	struct view view;
	const struct timeline *timeline;
	const struct filter *filter;
	struct lanes lanes;
	bool by_thread;

	uint64_t first, whole; /* all the time that there is to see */
	uint64_t start, span;  /* the time on the screen */
	uint64_t now;	       /* under the cursor */

	struct stalls stalls;
	size_t stall_number; /* from 1, of the one last visited */
	const struct stall *explained;

	struct critical_path path; /* empty unless it is highlighted */
};

static struct timeline_view *timeline_of(const struct view *view)
{
	return CONTAINER_OF(view, struct timeline_view, view);
}

static int label_width(const struct timeline_view *timeline)
{
	return timeline->by_thread ? THREAD_LABEL_WIDTH : CPU_LABEL_WIDTH;
}

static struct time_window window_of(const struct timeline_view *timeline)
{
	return (struct time_window){ timeline->start, timeline->span,
				     MAX(COLS - label_width(timeline), 1) };
}

/* The stretch of time of the cursor's column. */
static struct range cursor_times(const struct timeline_view *timeline)
{
	const struct time_window window = window_of(timeline);
	const int column = window_column(&window, timeline->now);

	return (struct range){ window_time(&window, column), window_time(&window, column + 1) };
}

static const struct lane *selected_lane(const struct timeline_view *timeline)
{
	const size_t place = timeline->view.cursor;

	return place < timeline->lanes.list.count ? &timeline->lanes.list.items[place] : NULL;
}

/* Shows `span` nanoseconds with `time` that far into them, as nearly as the recording allows. */
static void show(struct timeline_view *timeline, uint64_t time, uint64_t into, uint64_t span)
{
	const uint64_t offset = MAX(time, timeline->first) - timeline->first;

	timeline->span = MIN(MAX(span, NARROWEST_SPAN), timeline->whole);
	timeline->start =
		timeline->first + MIN(offset - MIN(into, offset), timeline->whole - timeline->span);
	timeline->now = MIN(timeline->first + offset, timeline->start + timeline->span - 1);
}

static void zoom(struct view *view, int inwards)
{
	struct timeline_view *timeline = timeline_of(view);
	const uint64_t into = timeline->now - timeline->start;

	if (!inwards)
		show(timeline, timeline->now, MIN(into, UINT64_MAX / 2) * 2,
		     MIN(timeline->span, UINT64_MAX / 2) * 2);
	else if (timeline->span / 2 >= NARROWEST_SPAN)
		show(timeline, timeline->now, into / 2, timeline->span / 2);
}

static void show_all(struct view *view)
{
	struct timeline_view *timeline = timeline_of(view);

	show(timeline, timeline->now, 0, timeline->whole);
}

static uint64_t shifted(uint64_t time, int direction, uint64_t distance)
{
	return direction > 0 ? time + MIN(distance, UINT64_MAX - time) : time - MIN(distance, time);
}

static void pan(struct view *view, int direction)
{
	struct timeline_view *timeline = timeline_of(view);

	show(timeline, shifted(timeline->now, direction, timeline->span / 2),
	     timeline->now - timeline->start, timeline->span);
}

/* At an edge, the window moves on by half. */
static void move_cursor(struct view *view, int direction)
{
	struct timeline_view *timeline = timeline_of(view);
	const struct range times = cursor_times(timeline);
	const uint64_t time = direction > 0 ? times.last : shifted(times.first, -1, 1);

	if (time >= timeline->start && time - timeline->start < timeline->span)
		timeline->now = time;
	else
		show(timeline, time, timeline->span / 2, timeline->span);
}

static void select_lane_of(struct timeline_view *timeline, const struct sched_task *task,
			   int32_t cpu)
{
	vector_for_each(lane, &timeline->lanes.list) {
		if (lane->history ? lane->history->task == task : lane->cpu == cpu)
			view_select(&timeline->view, (size_t)(lane - timeline->lanes.list.items));
	}
}

static void set_lanes(struct timeline_view *timeline, bool by_thread)
{
	timeline->by_thread = by_thread;
	timeline->view.cursor = 0;
	lanes_fill(&timeline->lanes, timeline->timeline, timeline->filter, by_thread);
}

/* The selection follows the slice under the cursor. */
static void switch_lanes(struct view *view)
{
	struct timeline_view *timeline = timeline_of(view);
	const struct lane *lane = selected_lane(timeline);
	const struct range times = cursor_times(timeline);
	const struct slice slice =
		lane ? lane_slice_within(lane, timeline->filter, times.first, times.last)
		     : (struct slice){ 0 };

	set_lanes(timeline, !timeline->by_thread);
	if (slice.task)
		select_lane_of(timeline, slice.task, slice.cpu);
}

static void search_threads(struct view *view)
{
	if (view->pattern.length && !timeline_of(view)->by_thread)
		set_lanes(timeline_of(view), true);
}

static void go_to_stall(struct timeline_view *timeline, const struct stall *stall)
{
	const uint64_t length = stall->end - stall->start;

	timeline->stall_number = (size_t)(stall - timeline->stalls.list.items) + 1;
	timeline->explained = stall;
	show(timeline, stall->start + length / 2, length / 4 * 3, length / 2 * 3);
	set_lanes(timeline, true);
	select_lane_of(timeline, stall->task, -1);
}

static void step_stall(struct view *view, int step)
{
	struct timeline_view *timeline = timeline_of(view);
	const size_t number = MAX(timeline->stall_number + (size_t)step + 1, 2) - 1;

	if (number > timeline->stalls.list.count) {
		view_say(view, "There is no %sstall of 1 ms or more", number > 1 ? "further " : "");
		return;
	}
	go_to_stall(timeline, &timeline->stalls.list.items[number - 1]);
}

/* From the stall on the screen if it is this thread's, and otherwise from its first. */
static void step_thread_stall(struct view *view, int step)
{
	struct timeline_view *timeline = timeline_of(view);
	const struct lane *lane = selected_lane(timeline);
	const struct stall *shown = timeline->explained;

	if (!lane || !lane->history) {
		view_say(view, "Press t and select a thread first");
		return;
	}

	const struct sched_task *task = lane->history->task;
	const bool goes_on = shown && shown->task == task;

	for (size_t i = goes_on ? timeline->stall_number - 1 + (size_t)step : 0;
	     i < timeline->stalls.list.count; i += goes_on ? (size_t)step : 1) {
		if (timeline->stalls.list.items[i].task == task) {
			go_to_stall(timeline, &timeline->stalls.list.items[i]);
			return;
		}
	}
	view_say(view, "This thread has no %sstall of 1 ms or more", goes_on ? "further " : "");
}

/* The selected thread's within the time on the screen, or else the recorded command's. */
static void toggle_path(struct view *view, int of_thread)
{
	struct timeline_view *timeline = timeline_of(view);
	const struct lane *lane = selected_lane(timeline);
	const bool was_shown = timeline->path.pieces.count;
	struct path_span span;

	critical_path_deinit(&timeline->path);
	if (!of_thread) {
		if (!was_shown && !critical_path_of_command(&timeline->path, timeline->timeline))
			view_say(
				view,
				"No command and its wake-ups were recorded; C shows a thread's path");
	} else if (!lane || !lane->history) {
		view_say(view, "Press t and select a thread first");
	} else if (path_span_of_task(&span, timeline->timeline, lane->history->task,
				     timeline->start, timeline->start + timeline->span)) {
		critical_path_find(&timeline->path, timeline->timeline, &span);
	} else {
		view_say(view, "This thread did not live in this time");
	}
}

static void add_explanation(struct timeline_view *timeline, int columns, struct strbuf *out)
{
	AUTO_DIAGNOSIS struct diagnosis diagnosis;

	diagnose(&diagnosis, &timeline->stalls, timeline->explained, NULL, 0);
	explain_stall(out, &diagnosis, columns);
}

static void show_explanation(struct view *view)
{
	struct timeline_view *timeline = timeline_of(view);
	AUTO_STRBUF struct strbuf text = { 0 };

	if (!timeline->explained) {
		view_say(view, "Press s to go to a stall first");
		return;
	}
	add_explanation(timeline, screen_box_width_limit(), &text);
	dialog_show(view, "Stall", strbuf_text(&text));
}

static bool zoom_out(struct view *view)
{
	struct timeline_view *timeline = timeline_of(view);

	if (TAKE(timeline->explained))
		return true;
	if (timeline->span == timeline->whole)
		return false;
	show_all(view);
	return true;
}

static void click(struct view *view, size_t row, int column)
{
	struct timeline_view *timeline = timeline_of(view);
	const struct time_window window = window_of(timeline);
	const bool again = row == view->cursor &&
			   column - label_width(timeline) == window_column(&window, timeline->now);

	view->cursor = row;
	if (again)
		zoom(view, true);
	else if (column >= label_width(timeline))
		timeline->now = window_time(&window, column - label_width(timeline));
}

static void add_title(struct view *view, struct strbuf *out)
{
	const struct timeline_view *timeline = timeline_of(view);

	strbuf_addf(out, "Timeline by %s: ", timeline->by_thread ? "thread" : "CPU");
	strbuf_add_duration(out, timeline->span);
	strbuf_add_text(out, " from ");
	add_seconds(out, timeline->start, 6, 0);
	if (timeline->explained)
		strbuf_addf(out, ", stall %zu of %zu", timeline->stall_number,
			    timeline->stalls.list.count);
}

static void add_ruler(struct view *view, struct strbuf *out)
{
	const struct timeline_view *timeline = timeline_of(view);
	const struct time_window window = window_of(timeline);

	for (int column = 0; column + TICK_COLUMNS - 2 <= window.columns; column += TICK_COLUMNS) {
		strbuf_repeat(out, ' ', label_width(timeline) + column - (ptrdiff_t)out->length);
		strbuf_add_text(out, column ? "|+" : "|0");
		if (column)
			strbuf_add_duration(out, window_time(&window, column) - window.start);
	}
}

static size_t row_count(const struct view *view)
{
	return timeline_of(view)->lanes.list.count;
}

static enum style add_label(struct view *view, size_t row, struct strbuf *out)
{
	lane_add_label(&timeline_of(view)->lanes.list.items[row], out);
	return row == view->cursor ? STYLE_SELECTED : STYLE_PLAIN;
}

static void draw_lane(struct view *view, size_t row, struct strip strip)
{
	const struct timeline_view *timeline = timeline_of(view);
	const struct time_window window = window_of(timeline);
	const struct strip times = strip_part(strip, label_width(timeline), window.columns);
	AUTO_STRBUF struct strbuf label = { 0 };
	const enum style style = add_label(view, row, &label);

	draw_row(strip_part(strip, 0, label_width(timeline) - 1), style, strbuf_text(&label), 0,
		 strbuf_text(&view->pattern));
	lane_draw(&timeline->lanes.list.items[row], timeline->filter, &window, times);
	path_marks_draw(&timeline->path, &timeline->lanes.list.items[row], &window, times);
	if (row == view->cursor)
		draw_fill(strip_part(times, window_column(&window, timeline->now), 1),
			  STYLE_SELECTED, '^');
}

static bool is_on_explained_stall(const struct timeline_view *timeline, const struct lane *lane)
{
	const struct stall *stall = timeline->explained;

	return stall && lane->history && lane->history->task == stall->task &&
	       stall->start <= timeline->now && timeline->now < stall->end;
}

static void add_details(struct view *view, struct strbuf *out)
{
	struct timeline_view *timeline = timeline_of(view);
	const struct lane *lane = selected_lane(timeline);
	const struct range times = cursor_times(timeline);

	if (lane && !is_on_explained_stall(timeline, lane)) {
		add_seconds(out, timeline->now, 6, 0);
		strbuf_add_text(out, ": ");
		lane_describe(lane, timeline->filter, times.first, times.last, out);
		strbuf_add_char(out, '\n');
	}
	if (timeline->explained)
		add_explanation(timeline, COLS, out);
	else
		strbuf_add_text(out, timeline->path.pieces.count ? PATH_LEGEND : LANE_LEGEND);
}

static const struct binding bindings[] = {
	{ "go to the next longest stall, and explain it",
	  { 's' },
	  "stall",
	  .act_with = step_stall,
	  1 },
	{ "go to the stall before", { 'S' }, .act_with = step_stall, -1 },
	{ "go to the selected thread's next longest stall",
	  { 'w' },
	  .act_with = step_thread_stall,
	  1 },
	{ "go to its stall before", { 'W' }, .act_with = step_thread_stall, -1 },
	{ "show the whole explanation", { '\n' }, .act = show_explanation },
	{ "highlight the recorded command's critical path, or hide any",
	  { 'c' },
	  "path",
	  .act_with = toggle_path,
	  false },
	{ "highlight the selected thread's, within the time on the screen",
	  { 'C' },
	  .act_with = toggle_path,
	  true },
	{ "switch between CPUs and threads", { 't', '\t' }, "threads/CPUs", switch_lanes },
	{ "zoom in on the cursor", { '+', '=' }, "in", .act_with = zoom, true },
	{ "zoom out", { '-' }, "out", .act_with = zoom, false },
	{ "show all the time", { '0' }, .act = show_all },
	{ "move the cursor right", { KEY_RIGHT, 'l' }, .act_with = move_cursor, 1 },
	{ "move the cursor left", { KEY_LEFT, 'h' }, .act_with = move_cursor, -1 },
	{ "pan left", { '<', 'H' }, "earlier", .act_with = pan, -1 },
	{ "pan right", { '>', 'L' }, "later", .act_with = pan, 1 },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { bindings },
	.add_title = add_title,
	.add_heading = add_ruler,
	.row_count = row_count,
	.add_row = add_label,
	.draw_row = draw_lane,
	.add_details = add_details,
	.click = click,
	.pattern_changed = search_threads,
	.zoom_out = zoom_out,
};

struct error *browse_timeline(struct browser *browser, const struct timeline *schedule,
			      const struct filter *filter)
{
	struct timeline_view timeline = { { .ops = &ops }, schedule, filter };
	uint64_t start = schedule->start, end = schedule->end;

	if (!select_span(filter, &start, &end) || start >= end)
		return error_new(ERR_UNSUPPORTED, "%s has no schedule to show in that time",
				 schedule->scheduler->session->recording->name);
	timeline.first = start;
	timeline.whole = end - start;
	stalls_find(&timeline.stalls, schedule, filter,
		    &(struct stall_options){ DEFAULT_LEAST_STALL, .lists_each = true });
	show_all(&timeline.view);
	set_lanes(&timeline, false);
	view_run(&timeline.view, browser);
	critical_path_deinit(&timeline.path);
	stalls_deinit(&timeline.stalls);
	vector_deinit(&timeline.lanes.list);
	return NULL;
}
