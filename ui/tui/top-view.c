#include "ui/tui/top-view.h"

#include "ui/top/saving.h"
#include "ui/top/text.h"
#include "ui/tui/browser-state.h"
#include "ui/tui/report-rows.h"
#include "ui/tui/report-view.h"
#include "ui/tui/view-loop.h"
#include "util/base/clock.h"

#define FIRST_UPDATE (500 * NS_PER_MS)

struct top_view {
	struct report_view report;
	struct view_ops ops;
	struct live_source source;
	struct top *top;
	struct error *error; /* that ended the sampling */

	struct snapshot *shown;
	struct top_status status; /* at that snapshot */
	bool shown_fades, latest_fades;
};

static struct top_view *top_view_of(const struct view *any)
{
	return CONTAINER_OF(any->browser->live, struct top_view, source);
}

static bool advance(struct browser *browser)
{
	struct top_view *live = CONTAINER_OF(browser->live, struct top_view, source);
	bool has_updated = false;

	if (!live->error)
		live->error = top_advance(live->top, &has_updated);
	if (has_updated)
		live->latest_fades = !live->top->options.zero;
	browser->quitting |= live->error != NULL;
	return has_updated || live->error;
}

static bool is_behind(const struct browser *browser)
{
	const struct top_view *live = CONTAINER_OF(browser->live, struct top_view, source);

	return live->shown != live->top->history.latest;
}

static void update(struct view *view)
{
	struct top_view *live = top_view_of(view);
	struct snapshot *latest = history_hold(&live->top->history);
	struct report_choice choice = report_view_choice(view);
	struct report_page *page;

	choice.zoom = snapshot_take_zoom(latest, choice.zoom);
	choice.metric = latest->profile.metrics.items[choice.metric->index];
	if (!view_succeeded(view, report_page_create(&latest->profile, &choice, &page))) {
		snapshot_release(latest);
		live->source.is_frozen = true;
		return;
	}
	report_view_renew(view, page);
	snapshot_release(live->shown);
	live->shown = latest;
	live->status = live->top->status;
	live->shown_fades = live->latest_fades;
}

static void add_status(const struct view *view, struct strbuf *out)
{
	const struct top_view *live = top_view_of(view);
	const bool stands_still = live->source.is_frozen || !view->browser->view->ops->update;

	strbuf_add_text(out, live->status.is_over ? "Ended, "
			     : stands_still	  ? "Frozen, "
						  : "Live, ");
	if (live->top->history.updates)
		top_add_status(out, live->top, &live->status, live->shown_fades);
	else
		strbuf_add_text(out, "taking the first samples");
}

static void toggle_freezing(struct view *view)
{
	view->browser->live->is_frozen = !view->browser->live->is_frozen;
}

static void toggle_zeroing(struct view *view)
{
	bool *zero = &top_view_of(view)->top->options.zero;

	*zero = !*zero;
	view_say(view, *zero ? "Each update will show only its own samples"
			     : "Older samples will fade by an eighth at each update");
}

static void save(struct view *view)
{
	const struct top_view *live = top_view_of(view);
	const struct report_page *page = live->report.page;
	AUTO_STRBUF struct strbuf comment = { 0 }, names = { 0 };

	top_add_status(&comment, live->top, &live->status, live->shown_fades);
	strbuf_add_text(&comment, "\n# ");
	report_rows_add_choices(page, &comment);
	if (view_succeeded(view,
			   top_save(page->report, page->table, strbuf_text(&comment), &names)))
		view_say(view, "Saved %s", strbuf_text(&names));
}

static const struct binding bindings[] = {
	{ "freeze the screen, or let it go on", { 'p' }, "freeze", toggle_freezing },
	{ "save the report as text, and its flame graph as SVG", { 'P' }, "save", save },
	{ "show only each update's own samples, or let older ones fade",
	  { 'z' },
	  .act = toggle_zeroing },
	{ 0 }
};

struct error *browse_top(struct browser *browser, struct top *top)
{
	struct top_view live = {
		.source = { bindings, TOP_STEP_MS, advance, is_behind, add_status },
		.top = top,
		.shown = history_hold(&top->history),
	};
	struct view *view = &live.report.outline.view;

	TRY(report_view_init(&live.report, &live.shown->profile, &top->layout));
	live.ops = *view->ops;
	live.ops.update = update;
	view->ops = &live.ops;
	top->next_update = MIN(top->next_update, monotonic_now() + FIRST_UPDATE);
	browser->live = &live.source;
	view_run(view, browser);
	browser->live = NULL;
	report_view_deinit(&live.report);
	snapshot_release(live.shown);
	return live.error;
}
