#include "ui/tui/report-view.h"

#include "ui/tui/annotate-view.h"
#include "ui/tui/browser-state.h"
#include "ui/tui/dialog.h"
#include "ui/tui/flame-view.h"
#include "ui/tui/report-zoom.h"
#include "ui/tui/view-loop.h"
#include "util/base/text.h"

static void switch_direction(struct view *view)
{
	const struct report_page *page = report_view_of(view)->page;
	struct report_choice choice = page->choice;

	if (!report_page_has_trees(page)) {
		view_say(view, "There are no call chains: %s with -g",
			 view->browser->live ? "start top" : "record");
		return;
	}
	choice.options.inverted = false;
	choice.options.call_graph.order = page->layout.call_graph.order == CALL_ORDER_CALLER
						  ? CALL_ORDER_CALLEE
						  : CALL_ORDER_CALLER;
	report_view_choose(view, &choice, true);
}

static void toggle_children(struct view *view)
{
	struct report_choice choice = report_view_choice(view);

	choice.options.children =
		report_view_of(view)->page->layout.children ? TOGGLE_OFF : TOGGLE_ON;
	report_view_choose(view, &choice, false);
}

static void toggle_percentage(struct view *view)
{
	struct report_choice choice = report_view_choice(view);
	const bool was_relative = choice.options.percentage == PERCENTAGE_RELATIVE;

	choice.options.percentage = was_relative ? PERCENTAGE_ABSOLUTE : PERCENTAGE_RELATIVE;
	view_say(view, "Percentages are of %s", was_relative ? "all samples" : "the samples shown");
	report_view_choose(view, &choice, true);
}

static void change_limit(struct view *view)
{
	AUTO_STRBUF struct strbuf answer = { 0 };
	struct report_choice choice = report_view_choice(view);
	char *end;

	if (!dialog_ask(view, "Hide entries below this percentage: ", &answer))
		return;

	const double limit = strtod(strbuf_text(&answer), &end);

	if (*end || !(limit >= 0 && limit <= 100)) {
		view_say(view, "Not a percentage: %s", strbuf_text(&answer));
		return;
	}
	choice.options.percent_limit = choice.options.call_graph.threshold = limit;
	choice.options.call_graph.has_threshold = true;
	report_view_choose(view, &choice, true);
}

static void change_sort(struct view *view)
{
	static const char choices[] = "comm,dso,symbol\nsymbol\ndso,symbol\ndso\ncomm\npid\n"
				      "pid,symbol\nsymbol,srcline\nsrcfile\nother keys...";
	AUTO_STRBUF struct strbuf keys = { 0 };
	struct report_choice choice = report_view_choice(view);
	const char *rest = choices;
	size_t chosen = 0;

	if (!dialog_choose(view, "Sort by", choices, &chosen))
		return;
	for (size_t i = 0; i <= chosen; i++)
		text_next_item(&rest, '\n', &keys);
	if (!rest) {
		keys.length = 0;
		if (!dialog_ask(view, "Keys, as for --sort: ", &keys))
			return;
	}
	choice.options.sort = strbuf_text(&keys);
	choice.options.fields = choice.options.widths = NULL;
	report_view_choose(view, &choice, false);
}

static size_t place_of_table(const struct report_page *page)
{
	size_t place = 0;

	while (page->report->tables.items[place] != page->table)
		place++;
	return place;
}

static void show_table(struct view *view, size_t place)
{
	struct report_choice choice = report_view_choice(view);

	choice.metric = report_view_of(view)->page->report->tables.items[place]->metric;
	report_view_choose(view, &choice, false);
}

static void step_event(struct view *view, int step)
{
	const struct report_page *page = report_view_of(view)->page;
	const size_t count = page->report->tables.count;

	if (count == 1)
		view_say(view, "There is no other event");
	else
		show_table(view, (place_of_table(page) + count + (size_t)step) % count);
}

static void pick_event(struct view *view)
{
	const struct report_page *page = report_view_of(view)->page;
	AUTO_STRBUF struct strbuf choices = { 0 };
	size_t place = place_of_table(page);

	vector_for_each(table, &page->report->tables)
		strbuf_addf(&choices, "%10" PRIu64 " samples  %s\n", (*table)->samples,
			    (*table)->metric->name);
	if (dialog_choose(view, "Event", strbuf_text(&choices), &place))
		show_table(view, place);
}

static void annotate(struct view *view)
{
	const struct report_view *report = report_view_of(view);
	const struct call *call = report_rows_selected_call(report, "symbol");

	if (call)
		annotate_view_show_call(view, report->page, call);
	else
		view_say(view, "This row is not a function");
}

static const struct flame_graph *renew_flames(struct view *view)
{
	view->ops->update(view);

	struct report_page *page = report_view_of(view)->page;

	return view_succeeded(view, report_page_build_flames(page)) ? page->flames : NULL;
}

static void show_flames(struct view *view)
{
	struct report_page *page = report_view_of(view)->page;

	if (view_succeeded(view, report_page_build_flames(page)))
		flame_view_show(view, page->flames, page->table->metric->name, renew_flames);
}

static const struct binding bindings[] = {
	{ "show the flame graph", { 'f' }, "flames", show_flames },
	{ "show the function's source and instructions", { 'a' }, "annotate", annotate },
	{ "switch between callers and callees", { 'c' }, "callers", switch_direction },
	{ "zoom into the row's thread, or out again", { 't' }, "thread", report_zoom_thread },
	{ "zoom into the row's binary, or out again", { 'd' }, "binary", report_zoom_binary },
	{ "zoom into the kernel, or out again", { 'K' }, .act = report_zoom_kernel },
	{ "change the sort keys", { 's' }, "sort", change_sort },
	{ "count callees' time in their callers, or stop", { 'S' }, .act = toggle_children },
	{ "go to the next event", { '\t' }, .act_with = step_event, 1 },
	{ "go to the previous event", { KEY_BTAB }, .act_with = step_event, -1 },
	{ "pick an event", { 'v' }, .act = pick_event },
	{ "percentages of all samples, or of those shown", { 'F' }, .act = toggle_percentage },
	{ "change the percent limit", { 'L' }, .act = change_limit },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { outline_bindings, bindings },
	.add_title = report_rows_add_title,
	.add_heading = report_rows_add_heading,
	.row_count = outline_row_count,
	.add_row = report_rows_add_row,
	.name_in_row = report_rows_name,
	.add_details = report_rows_add_details,
	.before_draw = report_rows_fit,
	.pattern_changed = report_rows_narrow,
	.zoom_out = report_zoom_out,
};

struct error *report_view_init(struct report_view *report, const struct profile *profile,
			       const struct layout *layout)
{
	struct report_choice choice = { .options = layout->options };

	*report = (struct report_view){ .outline = { .view.ops = &ops,
						     .add_children = report_rows_add_children },
					.profile = profile };
	choice.options.separator = NULL;
	TRY(report_page_create(profile, &choice, &report->page));
	report_rows_reset(&report->outline.view);
	return NULL;
}

void report_view_deinit(struct report_view *report)
{
	report_page_destroy(report->page);
	report_page_destroy_cleanup(&report->unzoomed);
	vector_deinit(&report->outline.rows.list);
}

struct error *browse_report(struct browser *browser, const struct profile *profile,
			    const struct layout *layout)
{
	struct report_view report;

	TRY(report_view_init(&report, profile, layout));
	report_note_no_match(report.page->report);
	view_run(&report.outline.view, browser);
	report_view_deinit(&report);
	return NULL;
}
